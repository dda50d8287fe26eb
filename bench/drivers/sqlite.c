// Fills a database in memory, and then indexes, joins, groups, sorts and updates it.
#include <sqlite3.h>
#include <string.h>

#include "workload.h"

static const char queries[] =
    "CREATE INDEX item_name ON item(name);"
    "CREATE INDEX item_kind ON item(kind, price);"
    "SELECT kind, count(*), avg(price) FROM item GROUP BY kind ORDER BY 2 DESC, 1 LIMIT 30;"
    "SELECT count(*) FROM item a JOIN item b ON b.id = a.kind * 7 WHERE a.price < b.price;"
    "SELECT count(DISTINCT substr(name, 2, 4)) FROM item WHERE name LIKE '%a%';"
    "UPDATE item SET price = price * 1.1 WHERE kind % 3 = 0;"
    "DELETE FROM item WHERE id % 5 = 0;"
    "SELECT count(*), round(sum(price)) FROM item;";

static int sum_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++)
        sum_bytes(values[i], values[i] ? strlen(values[i]) : 0);
    return 0;
}

static void execute(sqlite3 *database, const char *text) {
    require(sqlite3_exec(database, text, sum_row, NULL, NULL) == SQLITE_OK);
}

void run(int percent) {
    sqlite3 *database;
    sqlite3_stmt *insert;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK);
    execute(database, "CREATE TABLE item(id INTEGER PRIMARY KEY, kind INT, price REAL, name TEXT)");
    execute(database, "BEGIN");
    sqlite3_prepare_v2(database, "INSERT INTO item VALUES(NULL, ?, ?, ?)", -1, &insert, NULL);
    for (int i = 0; i < percent * 1000; i++) {
        sqlite3_bind_int(insert, 1, random_below(1000));
        sqlite3_bind_double(insert, 2, random_below(10000) / 100.0);
        sqlite3_bind_text(insert, 3, random_word(), -1, SQLITE_STATIC);
        require(sqlite3_step(insert) == SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute(database, "COMMIT");
    execute(database, queries);
    for (int i = 0; i < percent * 80; i++) {
        char *query = sqlite3_mprintf("SELECT name, price FROM item WHERE kind = %d AND price > 50 "
                                      "ORDER BY price, id LIMIT 3",
                                      i % 1000);
        execute(database, query);
        sqlite3_free(query);
    }
    sqlite3_close(database);
}
