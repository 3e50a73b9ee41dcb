"""The game's leaderboards."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
