-- The SQLite script of the same name explains these.

ALTER TABLE heads DROP COLUMN version;
