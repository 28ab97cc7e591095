#!/bin/sh
# Installs Scrapy, Protego, robots-parser and Crawlee where the benchmark looks for them.
set -eu
peers=${1:-build/peers}
mkdir -p "$peers/node"
micromamba create --yes --quiet --prefix "$(realpath "$peers")/py" --channel conda-forge scrapy protego
npm install --silent --prefix "$peers/node" robots-parser crawlee playwright
