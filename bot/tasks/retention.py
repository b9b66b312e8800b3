"""Applies `WHYRED_RETENTION_DAYS`."""

import logging

from bot.model.queue import Task
from bot.store.retention import delete_older
from bot.tasks.services import Services

log = logging.getLogger(__name__)


async def apply_retention(services: Services, _: Task) -> None:
    if deleted := await delete_older(services.db, services.now() - services.retention):
        log.info("deleted %d old rows", deleted)
