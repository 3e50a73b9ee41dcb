"""A campaign's ratings and labels."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
