"""Prints the tables of docs/speed.md. Name some of them to run only those."""

import sys

import commands
import cores
import models
import networks
import products
import simulators
import software
import stages
import trainer

import boards

TABLES = {
    "commands": commands.commands,
    "calls": commands.calls,
    "simulators": simulators.simulators,
    "verilator": simulators.verilator,
    "detect": software.detect,
    "rules": software.rules,
    "trainer": trainer.trainer,
    "headline": cores.headline,
    "lanes": cores.lanes,
    "models": models.models,
    "networks": networks.networks,
    "stages": stages.stages,
    "products": products.products,
    "boards": boards.builds,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        print(f"{name}:", TABLES[name](), sep="\n\n", flush=True)
