-- The SQLite script of the same name explains these.

ALTER TABLE replay_players ADD COLUMN seen_by TEXT COLLATE "C";
UPDATE replay_players SET seen_by = (
    SELECT CASE
        WHEN only_for IS NULL AND listed = 1 THEN ''
        WHEN only_for IS NULL THEN player
        WHEN listed = 1 OR only_for = player THEN only_for
    END FROM replays WHERE id = replay
);
DROP INDEX replay_players_by_tag;
CREATE INDEX replay_players_by_tag ON replay_players (tag, seen_by, finished_at, replay);

ALTER TABLE rooms ADD COLUMN released BIGINT NOT NULL DEFAULT 0;
