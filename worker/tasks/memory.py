"""Learning, tidying and forgetting."""

from fatfish.memory import consolidation, deleting, extraction, star_map, store
from fatfish.upkeep import erase, erase_files, nightly
from worker.jobs import job

job(extraction.EXTRACT, extraction.extract)
job("background.extract-all", extraction.extract_all)
job(store.CONSOLIDATE, consolidation.consolidate)
job("background.consolidate-all", consolidation.consolidate_all)
job(star_map.LAY_OUT, star_map.lay_out)
job("background.nightly", nightly.run)
job(nightly.REPORT, nightly.update_report)
job(deleting.ERASE, erase.carry_out)
job(erase_files.REWRITE, erase_files.rewrite)
