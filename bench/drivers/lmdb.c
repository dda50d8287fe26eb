// Puts, gets, scans and deletes keys in one LMDB transaction, which never reaches the disk.
#include <lmdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

static MDB_val random_key(char *room) {
    char *end = stpcpy(room, random_word());
    end = stpcpy(end, random_word());
    return (MDB_val){end - room, room};
}

static void change_and_read(MDB_txn *transaction, MDB_dbi table) {
    char room[64];
    MDB_val key, value;
    MDB_cursor *cursor;
    for (uint64_t i = 0; i < 10000; i++) {
        key = random_key(room);
        if (i % 4 == 0)
            require(mdb_put(transaction, table, &key, &(MDB_val){sizeof i, &i}, 0) == 0);
        else if (i % 16 == 1)
            sum_number(mdb_del(transaction, table, &key, NULL));
        else if (mdb_get(transaction, table, &key, &value) == 0)
            sum_bytes(value.mv_data, value.mv_size);
    }
    require(mdb_cursor_open(transaction, table, &cursor) == 0);
    while (mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == 0)
        sum_number(key.mv_size);
    mdb_cursor_close(cursor);
}

void run(int percent) {
    char path[] = "/tmp/lmdb-XXXXXX";
    MDB_env *environment;
    MDB_txn *transaction;
    MDB_dbi table;
    close(mkstemp(path));
    require(mdb_env_create(&environment) == 0);
    mdb_env_set_mapsize(environment, 1 << 28);
    require(mdb_env_open(environment, path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600) == 0);
    unlink(path);
    require(mdb_txn_begin(environment, NULL, 0, &transaction) == 0);
    require(mdb_dbi_open(transaction, NULL, 0, &table) == 0);
    for (int i = 0; i < percent; i++)
        change_and_read(transaction, table);
    mdb_txn_abort(transaction);
    mdb_env_close(environment);
}
