-- The SQLite script of the same name explains these.

CREATE TABLE nodes (
    id BIGINT PRIMARY KEY,
    address TEXT COLLATE "C" NOT NULL,
    expires_at BIGINT NOT NULL
);
ALTER TABLE heads ADD COLUMN owner BIGINT;
