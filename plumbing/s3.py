"""The storage backend for S3 and services like it. Only Django imports this, since boto3 is slow to load."""

from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        client = Config(
            connect_timeout=5,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Several S3-compatible services refuse the checksums that boto3 otherwise adds.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        # In one request, so that a crash leaves no unfinished multipart upload.
        transfer = TransferConfig(multipart_threshold=5 * 1024**3, use_threads=False)
        return super().get_default_settings() | {"client_config": client, "transfer_config": transfer}
