// A plugin for qemu-user that counts the instructions that a program executes, and prints the
// number on standard error when the program ends. The program must have one thread.
#include <stdint.h>
#include <stdio.h>

// Debian has no package with the header. These are from version 1 of the interface.
typedef uint64_t Plugin;
typedef struct Block Block;
void qemu_plugin_register_vcpu_tb_trans_cb(Plugin plugin, void (*translated)(Plugin, Block *));
void qemu_plugin_register_atexit_cb(Plugin plugin, void (*ended)(Plugin, void *), void *argument);
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int operation, void *sum, uint64_t add);
size_t qemu_plugin_tb_n_insns(const Block *block);
enum { INLINE_ADD = 0 };

const int qemu_plugin_version = 1;

static uint64_t executed;

static void count_block(Plugin plugin, Block *block) {
    (void)plugin;
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &executed,
                                             qemu_plugin_tb_n_insns(block));
}

static void report(Plugin plugin, void *argument) {
    (void)plugin, (void)argument;
    fprintf(stderr, "%llu\n", (unsigned long long)executed);
}

int qemu_plugin_install(Plugin plugin, const void *emulator, int count, char **words) {
    (void)emulator, (void)count, (void)words;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, count_block);
    qemu_plugin_register_atexit_cb(plugin, report, NULL);
    return 0;
}
