-- Each minute, the latency of every route over the last two minutes.
SELECT route, count(*) AS requests, median(ms) AS p50, quantile(ms, 0.95) AS p95
FROM 'examples/app.jsonl' [RANGE 2 MINUTES SLIDE 1 MINUTE]
GROUP BY route
ORDER BY p95 DESC;
