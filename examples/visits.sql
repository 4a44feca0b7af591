-- Each client's visits of five requests or more. A visit ends after 15 quiet seconds.
SELECT client, window_start AS began, count(*) AS requests, first(path) AS landing, last(path) AS leaving
FROM SESSION('examples/access.log' PARTITION BY client, ts, INTERVAL '15 seconds')
GROUP BY client, window_start, window_end
HAVING count(*) >= 5;
