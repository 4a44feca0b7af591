-- Each minute, the share of the backbone's bytes that came from one customer.
-- A packet is the customer's if it crossed the customer's link in the second before.
CREATE STREAM backbone WITH (path = 'examples/backbone.csv');
CREATE STREAM customer WITH (path = 'examples/customer-link.csv');

CREATE VIEW traced AS
SELECT ISTREAM(b.length, c.id IS NOT NULL AS from_customer, b.id)
FROM backbone [NOW] AS b
LEFT JOIN customer [RANGE 1 SECOND] AS c USING (src, dst, id);

SELECT sum(length) AS bytes, round(coalesce(sum(length) FILTER (WHERE from_customer), 0) / sum(length), 2) AS share
FROM traced [RANGE 1 MINUTE SLIDE 1 MINUTE];
