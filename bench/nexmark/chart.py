"""Draw each engine's speed as a multiple of Flink's, as an SVG bar chart."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping

BARS = {"weir": ("weir", "#0b6e99"), "duckdb": ("DuckDB, final answer only", "#e0a030"), "flink": ("Flink", "#777777")}
LEFT, TOP, GROUP, BAR, HEIGHT = 44, 58, 39, 10, 220


def text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{words}</text>'


def chart(title: str, rates: Mapping[str, Mapping[str, float]]) -> str:
    """Rates are by engine and then by query."""
    speeds = {engine: {q: rates[engine][q] / flink for q, flink in rates["flink"].items()} for engine in BARS}
    for by_query in speeds.values():
        by_query["mean"] = statistics.geometric_mean(by_query.values())
    most = 10 * math.ceil(max(max(by_query.values()) for by_query in speeds.values()) / 10)
    right, bottom = LEFT + GROUP * len(speeds["flink"]), TOP + HEIGHT

    def level(speed: float) -> float:
        return bottom - HEIGHT * speed / most

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 20, title, "start", 'font-size="14" font-weight="bold"')]
    for tick in range(0, most + 1, 10):
        parts.append(f'<path d="M{LEFT} {level(tick):.1f}H{right}" stroke="#dddddd"/>')
        parts.append(text(LEFT - 6, level(tick) + 4, f"{tick}x", "end"))
    key = LEFT
    for place, (engine, (label, colour)) in enumerate(BARS.items()):
        parts.append(f'<rect x="{key}" y="30" width="{BAR}" height="{BAR}" fill="{colour}"/>')
        parts.append(text(key + BAR + 5, 39, label, "start"))
        key += 40 + 6 * len(label)
        for group, (query, speed) in enumerate(speeds[engine].items()):
            x, y = LEFT + GROUP * group + 4 + BAR * place, level(speed)
            parts.append(f'<rect x="{x}" y="{y:.1f}" width="{BAR}" height="{bottom - y:.1f}" fill="{colour}"/>')
            if place == 0:
                weight = 'font-weight="bold"' if query == "mean" else ""
                parts += [text(x + BAR / 2, y - 4, f"{speed:.0f}", style=weight), text(x + 1.5 * BAR, bottom + 16, query, style=weight)]
    size = f'viewBox="0 0 {right + 12} {bottom + 26}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">', *parts, "</svg>"])
