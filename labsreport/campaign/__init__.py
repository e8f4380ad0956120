"""Campaigns: many runs of many solvers, planned, executed and saved."""

from labsreport.campaign.launch import run_campaign, run_study
from labsreport.campaign.progress import Progress, SizeProgress, campaign_progress

__all__ = ["Progress", "SizeProgress", "campaign_progress", "run_campaign", "run_study"]
