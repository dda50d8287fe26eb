// Complex and real Fourier transforms with KISS FFT, of sizes that use each of its butterflies.
#include <kiss_fftr.h>

#include "workload.h"

enum { LARGEST = 4096 };

static void transform(int size, int rounds) {
    static kiss_fft_cpx signal[LARGEST], spectrum[LARGEST];
    static kiss_fft_scalar samples[LARGEST];
    kiss_fft_cfg forward = kiss_fft_alloc(size, false, NULL, NULL);
    kiss_fftr_cfg backward = kiss_fftr_alloc(size, true, NULL, NULL);
    for (int i = 0; i < size; i++)
        signal[i] = (kiss_fft_cpx){random_below(1000) / 500.0f - 1, 0};
    for (int i = 0; i < rounds; i++) {
        signal[i % size].r = 0.5f;
        kiss_fft(forward, signal, spectrum);
        kiss_fftri(backward, spectrum, samples);
        sum_bytes(samples, 64 * sizeof *samples);
    }
    kiss_fft_free(forward);
    kiss_fftr_free(backward);
}

void run(int percent) {
    transform(LARGEST, percent * 40);
    transform(1800, percent * 60);
    transform(448, percent * 100);
}
