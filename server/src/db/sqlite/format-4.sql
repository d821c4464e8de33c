-- Logs may hold the facts `Answered`, `Struck`, `PointsLost`, `Queued`, `Readied`, `Settled`,
-- `Erased`, `Silenced` and `Wasted`.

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

-- Whoever has taken a seat or searched, by their key. The three parts of a rating are in millionths.
CREATE TABLE players (
    player TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    bot BIGINT NOT NULL,
    rating BIGINT NOT NULL DEFAULT 1500000000,
    deviation BIGINT NOT NULL DEFAULT 350000000,
    volatility BIGINT NOT NULL DEFAULT 60000,
    games BIGINT NOT NULL DEFAULT 0,
    wins BIGINT NOT NULL DEFAULT 0,
    rated_at BIGINT NOT NULL DEFAULT 0,
    -- 0 for those who are not on the ladder, so that its index holds nobody else.
    ladder_until BIGINT NOT NULL DEFAULT 0,
    walkouts BIGINT NOT NULL DEFAULT 0,
    walked_out_at BIGINT NOT NULL DEFAULT 0,
    streak BIGINT NOT NULL DEFAULT 0,
    streak_day BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX players_by_rating ON players (rating, player) WHERE ladder_until > 0;
CREATE INDEX players_by_lapse ON players (ladder_until) WHERE ladder_until > 0;

-- A player's rating after each of their races.
CREATE TABLE ratings (
    player TEXT NOT NULL,
    game BIGINT NOT NULL,
    rating BIGINT NOT NULL,
    PRIMARY KEY (player, game)
) WITHOUT ROWID;

-- The one race that a player's rating can be at stake in.
CREATE TABLE racing (player TEXT PRIMARY KEY, room_name TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE dailies (
    player TEXT NOT NULL,
    day BIGINT NOT NULL,
    result BLOB NOT NULL,
    PRIMARY KEY (player, day)
) WITHOUT ROWID;
-- A daily board's day, until whose end it is only for those in `dailies`. Otherwise 0.
ALTER TABLE replays ADD COLUMN day BIGINT NOT NULL DEFAULT 0;

-- Every seat that was ever taken, and a version before its first step: where to look to erase a player.
CREATE TABLE seats (
    room BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (room, player_id)
) WITHOUT ROWID;
CREATE INDEX seats_by_player ON seats (player);
-- The rooms from before this format whose seats are still to be read from their logs.
CREATE TABLE unread_rooms (room BIGINT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unread_rooms SELECT id FROM rooms;
-- The rows of `seats` that are still to be erased.
CREATE TABLE erasures (
    room BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (room, player_id)
) WITHOUT ROWID;
CREATE INDEX erasures_by_player ON erasures (player);
CREATE INDEX scores_by_holder ON scores (holder, week, score_table);
CREATE INDEX scores_by_room ON scores (room, score_table);

-- `kind` is a SanctionKind.
CREATE TABLE sanctions (
    kind BIGINT NOT NULL,
    target TEXT NOT NULL,
    reason TEXT NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (kind, target)
) WITHOUT ROWID;
INSERT INTO sanctions SELECT 1, address, '', 9223372036854775807 FROM bans;
DROP TABLE bans;

-- At most one row.
CREATE TABLE announcements (id BIGINT PRIMARY KEY, announcement BLOB NOT NULL, ends_at BIGINT NOT NULL);

ALTER TABLE nodes ADD COLUMN online BIGINT NOT NULL DEFAULT 0;
ALTER TABLE nodes ADD COLUMN searching BIGINT NOT NULL DEFAULT 0;

-- A player's statistics. A replay is counted when they next ask for them.
ALTER TABLE replay_players ADD COLUMN to_count BIGINT NOT NULL DEFAULT 1;
CREATE INDEX replay_players_to_count ON replay_players (player, finished_at) WHERE to_count = 1;
CREATE TABLE tallies (
    player TEXT NOT NULL,
    kind TEXT NOT NULL,
    played_at BIGINT NOT NULL,
    tally BLOB NOT NULL,
    PRIMARY KEY (player, kind)
) WITHOUT ROWID;
CREATE TABLE games (
    player TEXT NOT NULL,
    kind TEXT NOT NULL,
    number BIGINT NOT NULL,
    won BIGINT NOT NULL,
    -- NULL unless it can be a best.
    time BIGINT,
    game BLOB NOT NULL,
    PRIMARY KEY (player, kind, number)
) WITHOUT ROWID;
CREATE INDEX games_won ON games (player, kind, number) WHERE won = 1;
CREATE INDEX games_by_time ON games (player, kind, time, number) WHERE time IS NOT NULL;

-- The world's sectors that have been dealt. `mines` is 0 while one sleeps.
CREATE TABLE sectors (
    y BIGINT NOT NULL,
    x BIGINT NOT NULL,
    mines BIGINT NOT NULL,
    safe_left BIGINT NOT NULL,
    credited BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (y, x)
) WITHOUT ROWID;
-- The starting cell of each sector that is awake and not cleared.
CREATE TABLE workplaces (y BIGINT NOT NULL, x BIGINT NOT NULL, PRIMARY KEY (y, x)) WITHOUT ROWID;
CREATE TABLE diggers (player TEXT PRIMARY KEY, id BIGINT NOT NULL, state BLOB NOT NULL) WITHOUT ROWID;
CREATE INDEX diggers_by_id ON diggers (id);
