-- Addresses that fail to sign in five times within a minute, at the moment of the fifth.
SELECT ISTREAM(address)
FROM 'examples/logins.jsonl' [RANGE 1 MINUTE]
WHERE NOT ok
GROUP BY address
HAVING count(*) >= 5;
