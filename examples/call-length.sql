-- Every four hours, the average length of each customer's last ten long-distance calls.
CREATE TABLE customers WITH (path = 'examples/customers.csv');

SELECT c.name, count(*) AS calls, round(avg(minutes), 1) AS minutes
FROM 'examples/calls.csv' [PARTITION BY customer_id ROWS 10 WHERE type = 'long distance']
JOIN customers AS c ON c.id = customer_id
GROUP BY c.name
EMIT EVERY 4 HOURS;
