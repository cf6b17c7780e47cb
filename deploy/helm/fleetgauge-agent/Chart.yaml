apiVersion: v2
name: fleetgauge-agent
description: Reports one cluster's capacity to a fleetgauge hub
version: 0.1.0
appVersion: 0.1.0
