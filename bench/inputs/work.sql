-- Inserts, indexing, joins, grouping, sorting and updates.
CREATE TABLE item(id INTEGER PRIMARY KEY, kind INTEGER, price REAL, name TEXT);
WITH RECURSIVE series(n, state) AS (
  SELECT 1, 1 UNION ALL SELECT n + 1, state * 48271 % 2147483647 FROM series WHERE n < 100000)
INSERT INTO item SELECT n, state % 1000, state % 10007 / 100.0, printf('%x', state) FROM series;
CREATE INDEX item_name ON item(name);
CREATE INDEX item_kind ON item(kind, price);
SELECT kind, count(*), round(avg(price), 3) FROM item GROUP BY kind ORDER BY 2 DESC, 1 LIMIT 3;
SELECT count(*) FROM item AS a JOIN item AS b ON b.id = a.kind * 97 WHERE a.price < b.price;
SELECT count(DISTINCT substr(name, 2, 4)) FROM item WHERE name LIKE '%a%';
UPDATE item SET price = price * 1.1 WHERE kind % 3 = 0;
DELETE FROM item WHERE id % 5 = 0;
SELECT count(*), round(sum(price)) FROM item;
