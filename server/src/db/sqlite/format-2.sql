-- The servers that share this database. A row is a lease, timed by the database's clock.
CREATE TABLE nodes (
    id BIGINT PRIMARY KEY,
    address TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The node that may write the room, for as long as its row in `nodes` lasts.
ALTER TABLE heads ADD COLUMN owner BIGINT;
