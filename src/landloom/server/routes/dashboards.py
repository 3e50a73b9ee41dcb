"""How a campaign is going."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
