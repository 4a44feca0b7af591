-- Alert when a page has failed three times within 30 seconds, and again when that is over.
-- A _diff of 1 raises the alert, and -1 clears it.
SELECT path
FROM 'examples/access.log' [RANGE 30 SECONDS]
WHERE status >= 500
GROUP BY path
HAVING count(*) >= 3;
