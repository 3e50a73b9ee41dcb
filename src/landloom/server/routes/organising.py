"""Setting campaigns up."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
