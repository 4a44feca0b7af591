-- Each minute, the three hosts that sent most.
SELECT src, sum(bytes) AS sent, count(DISTINCT dst) AS peers
FROM 'examples/flows.csv' [RANGE 1 MINUTE SLIDE 1 MINUTE]
GROUP BY src
ORDER BY sent DESC
LIMIT 3;
