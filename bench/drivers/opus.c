// Encodes and decodes noisy chords with Opus, as music and as speech.
#include <opus.h>

#include "workload.h"

enum { RATE = 48000, FRAME = 960, LARGEST_PACKET = 1500 };

static void code(const float *sound, int frames, int channels, int application, int bit_rate) {
    OpusEncoder *encoder = opus_encoder_create(RATE, channels, application, NULL);
    OpusDecoder *decoder = opus_decoder_create(RATE, channels, NULL);
    opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bit_rate));
    for (int i = 0; i < frames; i++) {
        unsigned char packet[LARGEST_PACKET];
        float decoded[FRAME * 2];
        const float *frame = sound + i % (RATE / FRAME) * FRAME * channels;
        int size = opus_encode_float(encoder, frame, FRAME, packet, sizeof packet);
        require(opus_decode_float(decoder, packet, size, decoded, FRAME, 0) == FRAME);
        sum_bytes(packet, size);
        sum_bytes(decoded, FRAME * channels * sizeof *decoded);
    }
    opus_encoder_destroy(encoder);
    opus_decoder_destroy(decoder);
}

void run(int percent) {
    float *sound = allocate(RATE * 2 * sizeof *sound);
    for (int i = 0; i < RATE * 2; i++)
        sound[i] = (i * (3 + i / 9000) % 800 + i % 331 + random_below(200)) / 2000.0f - 0.3f;
    code(sound, percent * 12, 2, OPUS_APPLICATION_AUDIO, 128000);
    code(sound, percent * 5, 1, OPUS_APPLICATION_VOIP, 12000);
}
