"""Doubtful tasks, and the feedback on them."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
