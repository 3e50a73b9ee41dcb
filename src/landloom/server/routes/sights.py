"""What is shown with a task."""

from fastapi import APIRouter

router = APIRouter(prefix="/campaigns")
