"""The objects that several routes serve."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict


class ApiModel(BaseModel):
    model_config = ConfigDict(from_attributes=True, defer_build=True)


class ErrorJson(ApiModel):
    message: str


class RepoJson(ApiModel):
    id: int
    installation_id: int
    full_name: str
    private: bool
    default_branch: str
    url: str


class LinkJson(ApiModel):
    title: str
    url: str


class IncidentJson(ApiModel):
    number: int
    link: LinkJson
    merge_blocking: bool


class CommitJson(ApiModel):
    sha: str
    title: str
    author: str
    committed_at: datetime


class FailureJson(ApiModel):
    line: int
    text: str
    signature: str
    detail: str
    excerpt: str
    test: str | None
    error_type: str | None
    message: str
    file: str | None
    file_line: int | None
    reproduce: str | None
    rule: str | None
    generic: bool
    knock_on: bool
    ended_step: bool
    count: int
    shown: list[int]
    shown_text: list[str]
    guess: bool


class CauseJson(ApiModel):
    failure: FailureJson
    job: LinkJson
    flaky_rule: str | None
    jobs: int
    distinct_jobs: int
    trunk_jobs: int
    recovered_jobs: int
    pulls: int
    pull_numbers: list[int]
    seconds: int
    last_seen: datetime


class RuleProblemJson(ApiModel):
    path: str
    line: int
    message: str
    remedy: str
    warning: bool
