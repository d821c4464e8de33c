-- Logs may hold the fact `Missing`.

-- Each try at the daily board has a board of its own, so its replay is not held back.
ALTER TABLE replays DROP COLUMN day;

-- A ban or a mute is filed under a player's key, where it was under a tag. Nothing says which of two
-- players with one tag was meant, so both keep it.
INSERT INTO sanctions (kind, target, reason, ends_at)
    SELECT kind, player, reason, ends_at FROM sanctions
    JOIN players ON player >= target AND player < target || 'g' WHERE kind <> 1;
DELETE FROM sanctions WHERE kind <> 1 AND LENGTH(target) = 8
    AND EXISTS (SELECT 1 FROM players WHERE player >= target AND player < target || 'g');

-- In a hosted game, a digest of the invitation and of each identity that has shown it.
CREATE TABLE guests (pass TEXT PRIMARY KEY) WITHOUT ROWID;
