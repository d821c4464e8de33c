-- Logs may hold the facts `Answered`, `Struck`, `PointsLost`, `Queued` and `Readied`.

-- Who finds the replay under this tag: '' for everybody, else one player's key, or NULL for nobody.
ALTER TABLE replay_players ADD COLUMN seen_by TEXT;
UPDATE replay_players SET seen_by = (
    SELECT CASE
        WHEN only_for IS NULL AND listed = 1 THEN ''
        WHEN only_for IS NULL THEN player
        WHEN listed = 1 OR only_for = player THEN only_for
    END FROM replays WHERE id = replay
);
DROP INDEX replay_players_by_tag;
CREATE INDEX replay_players_by_tag ON replay_players (tag, seen_by, finished_at, replay);

-- In a prepared room, the last stage whose replay is also for those who played it.
ALTER TABLE rooms ADD COLUMN released BIGINT NOT NULL DEFAULT 0;
