-- The load on an ISP's backbone link, averaged over each minute, and whether it calls for an operator.
SELECT round(8 * sum(length) / 60) AS bits_per_second, bits_per_second > 10000 AS overloaded
FROM 'examples/backbone.csv' [RANGE 1 MINUTE SLIDE 1 MINUTE];
