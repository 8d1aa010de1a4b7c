# London in the KDD Cup 2018's files for April and May. See docs/companions/air.md.
# snakemake --cores 8 air --configfile examples/kdd2018-london.yaml --config data=FOLDER
name: kdd2018-london
air:
  files:
    readings: ld_aq_online.csv
    stations: London_AirQuality_Stations.csv
    grid: London_grid_location.csv
    weather: ld_weather_post.csv
  columns:
    pm25: PM25_Concentration
    pm10: PM10_Concentration
    o3: O3_Concentration
    ignore: [id]
  backtest: {first: 2018-05-01, last: 2018-05-29}
