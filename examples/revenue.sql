-- The two countries that spent most in each hour: a stream, a lookup table and a top-N.
CREATE STREAM orders (
  ts TIMESTAMP, id BIGINT, customer_id BIGINT, amount DECIMAL(10, 2),
  WATERMARK FOR ts AS ts - INTERVAL '30 seconds'
) WITH (path = 'examples/orders.csv');

CREATE TABLE customers (id BIGINT, name TEXT, country TEXT) WITH (path = 'examples/customers.csv');

SELECT window_start AS hour, c.country, sum(o.amount) AS revenue
FROM TUMBLE(orders, ts, INTERVAL '1 hour') AS o
JOIN customers AS c ON c.id = o.customer_id
GROUP BY window_start, c.country
QUALIFY row_number() OVER (PARTITION BY window_start ORDER BY sum(o.amount) DESC) <= 2
ORDER BY hour, revenue DESC;
