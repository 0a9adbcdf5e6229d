from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.management.base import HomeCommand
from findings.management.packs import save_pack
from reviews.evidence import write_pack
from reviews.models import Round


class Command(HomeCommand):
    help = "Writes the evidence pack of a campaign's round: who decided what, and when revoked access was gone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", metavar="CAMPAIGN", help="its id")
        parser.add_argument("file", type=Path, metavar="FILE.zip")
        parser.add_argument("--round", type=int, metavar="NUMBER", help="the default is the latest")

    def handle(self, *args: Any, **options: Any) -> None:
        rounds = Round.objects.filter(campaign=options["campaign"]).exclude(folder="").order_by("number")
        round = (rounds if options["round"] is None else rounds.filter(number=options["round"])).last()
        if not round:
            raise CommandError(
                f'No campaign "{options["campaign"]}" has such a round. Its page lists those that it has.'
            )
        self.stdout.write(save_pack(options["file"], lambda file: write_pack(file, round, None)))
