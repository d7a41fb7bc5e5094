"""Learning and tidying."""

from fatfish.memory import consolidation, extraction, star_map, store
from fatfish.upkeep import nightly
from worker.jobs import job

job(extraction.EXTRACT, extraction.extract)
job(extraction.AGAIN, extraction.extract_again)
job("background.extract-all", extraction.extract_all)
job(store.CONSOLIDATE, consolidation.consolidate)
job("background.consolidate-all", consolidation.consolidate_all)
job(star_map.LAY_OUT, star_map.lay_out)
job("background.nightly", nightly.run)
job(nightly.REPORT, nightly.update_report)
