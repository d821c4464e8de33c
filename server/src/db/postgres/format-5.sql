-- The SQLite script of the same name explains these.

ALTER TABLE replays DROP COLUMN day;

INSERT INTO sanctions (kind, target, reason, ends_at)
    SELECT kind, player, reason, ends_at FROM sanctions
    JOIN players ON player >= target AND player < target || 'g' WHERE kind <> 1;
DELETE FROM sanctions WHERE kind <> 1 AND LENGTH(target) = 8
    AND EXISTS (SELECT 1 FROM players WHERE player >= target AND player < target || 'g');

CREATE TABLE guests (pass TEXT COLLATE "C" PRIMARY KEY);

-- A loss on a 50/50 that nothing could have decided is no longer avoidable, so stored losses are
-- judged again when their player next asks. Only wins that can be a best go into averages.
ALTER TABLE games ADD COLUMN to_judge BIGINT NOT NULL DEFAULT 0;
UPDATE games SET to_judge = 1 WHERE won = 0 OR time IS NOT NULL;
CREATE INDEX games_to_judge ON games (player, to_judge, kind, number) WHERE to_judge = 1;
DROP INDEX games_won;
ALTER TABLE games RENAME COLUMN won TO ranked_win;
UPDATE games SET ranked_win = 0 WHERE ranked_win = 1 AND time IS NULL;
ALTER TABLE games ADD COLUMN speed BIGINT;
ALTER TABLE games ADD COLUMN flagless BIGINT NOT NULL DEFAULT 0;
CREATE INDEX games_by_speed ON games (player, kind, speed DESC, number) WHERE speed IS NOT NULL;
CREATE INDEX games_without_flags ON games (player, kind, time, number) WHERE flagless = 1;
CREATE INDEX games_won ON games (player, kind, ranked_win, number) WHERE ranked_win = 1;

ALTER TABLE rooms ADD COLUMN creator TEXT COLLATE "C";
CREATE INDEX rooms_by_creator ON rooms (creator);

CREATE TABLE reports (
    room TEXT COLLATE "C" NOT NULL,
    line BIGINT NOT NULL,
    player TEXT COLLATE "C" NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    text TEXT COLLATE "C" NOT NULL,
    reported_at BIGINT NOT NULL,
    PRIMARY KEY (room, line, player)
);
CREATE INDEX reports_by_age ON reports (reported_at);

CREATE TABLE meetings (pair TEXT COLLATE "C" NOT NULL, raced_at BIGINT NOT NULL);
CREATE INDEX meetings_by_pair ON meetings (pair, raced_at);
CREATE INDEX meetings_by_age ON meetings (raced_at);
