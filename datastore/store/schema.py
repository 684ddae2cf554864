"""The store's tables. A store at version n has had the first n migrations; released ones never change."""

MIGRATIONS = (
    """
    CREATE TABLE version (number INTEGER NOT NULL);
    CREATE TABLE runs (
        id VARCHAR PRIMARY KEY,
        owner VARCHAR NOT NULL,
        name VARCHAR NOT NULL,
        job VARCHAR NOT NULL,
        recipe VARCHAR NOT NULL,   -- JSON: the files, the reader's keywords and the settings
        data VARCHAR NOT NULL,     -- the hash of the parsed data, which names its file in data/
        key VARCHAR NOT NULL,      -- the cache key of the result
        status VARCHAR NOT NULL,
        message VARCHAR NOT NULL,  -- the headline, or why there is none
        seconds DOUBLE NOT NULL,
        created DOUBLE NOT NULL,   -- seconds since 1970
        process VARCHAR NOT NULL,  -- the lock in live/ that the computing process holds
        share VARCHAR NOT NULL     -- the token of the shared link, or empty
    );
    CREATE TABLE results (key VARCHAR PRIMARY KEY, content BLOB NOT NULL, message VARCHAR NOT NULL,
                          seconds DOUBLE NOT NULL);
    CREATE TABLE cells (key VARCHAR PRIMARY KEY, content BLOB NOT NULL, owner VARCHAR NOT NULL,
                        created DOUBLE NOT NULL);
    """,
)
