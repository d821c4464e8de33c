-- The SQLite script of the same name explains these.

ALTER TABLE replays DROP COLUMN day;

INSERT INTO sanctions (kind, target, reason, ends_at)
    SELECT kind, player, reason, ends_at FROM sanctions
    JOIN players ON player >= target AND player < target || 'g' WHERE kind <> 1;
DELETE FROM sanctions WHERE kind <> 1 AND LENGTH(target) = 8
    AND EXISTS (SELECT 1 FROM players WHERE player >= target AND player < target || 'g');

CREATE TABLE guests (pass TEXT COLLATE "C" PRIMARY KEY);
