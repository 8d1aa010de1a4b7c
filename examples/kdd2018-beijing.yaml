# Beijing in the KDD Cup 2018's files for April and May. See docs/companions/air.md.
# snakemake --cores 8 air --configfile examples/kdd2018-beijing.yaml --config data=FOLDER
name: kdd2018-beijing
air:
  files:
    readings: bj_aq_online.csv
    stations: Beijing_AirQuality_Stations_cn.csv
    grid: beijing_grid_location.csv
    weather: bj_weather_post.csv
  columns:
    pm25: PM25_Concentration
    pm10: PM10_Concentration
    o3: O3_Concentration
    ignore: [id]
  short_ids: true
  backtest: {first: 2018-05-01, last: 2018-05-29}
