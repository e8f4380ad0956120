"""Campaigns: many runs of many solvers, planned, executed and saved."""

from labsreport.campaign.progress import Progress, SizeProgress, campaign_progress
from labsreport.campaign.run import run_campaign, run_study

__all__ = ["Progress", "SizeProgress", "campaign_progress", "run_campaign", "run_study"]
