apiVersion: v2
name: fleetgauge-hub
description: The fleetgauge hub, on your own Postgres and Redis
version: 0.1.0
appVersion: 0.1.0
