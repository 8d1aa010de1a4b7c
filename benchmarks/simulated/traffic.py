"""A month like DiDi's: 30 days of 500,000 rows about 15,000 links, in a network of 686,105."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from linkstack.companions.traffic.demo import City

CITY = City(links=686_105, observed=15_000, rows=500_000, unknown_one_in=(1429, 9))
DAYS, TEST_ROWS = 30, 176_000


def write(folder: Path, share: float) -> None:
    CITY.write_roads(folder / "attr.txt", folder / "topo.txt")
    CITY._replace(rows=round(share * TEST_ROWS)).write_day(folder / "20190801_testdata.txt", labelled=False)
    days = [folder / f"traffic/201907{day:02}.txt" for day in range(DAYS, DAYS - max(1, round(share * DAYS)), -1)]
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(CITY.write_day, days, [True] * len(days)))
