-- A room's version is where its log ends, which spares each commit a page.
ALTER TABLE heads DROP COLUMN version;
