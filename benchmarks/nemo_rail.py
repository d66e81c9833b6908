"""Times NeMo Guardrails' `self check facts` rail. It runs in NeMo's own environment, and imports nothing of ours.

Each line in is a JSON case, and each line out is the seconds that its check, or its whole turn, took.
"""

import asyncio
import json
import sys
import time

from nemoguardrails import LLMRails, RailsConfig
from nemoguardrails.rails.llm.options import RailStatus, RailType

PROMPT = "Evidence: {{ evidence }}\nReply: {{ response }}\nDoes the evidence support the reply? Answer yes or no."


async def main(judge_url: str, mode: str, instructions: str) -> None:
    model = {
        "type": "main",
        "engine": "openai",
        "model": "judge",
        "parameters": {"base_url": judge_url, "api_key": "-"},
    }
    config = {
        "models": [model],
        "rails": {"output": {"flows": ["self check facts"]}},
        "prompts": [{"task": "self_check_facts", "content": PROMPT}],
    }
    if instructions:
        config["instructions"] = [{"type": "general", "content": instructions}]
    rails = LLMRails(RailsConfig.from_content(yaml_content=json.dumps(config)))
    for line in sys.stdin:
        case = json.loads(line)
        messages = [
            {"role": "context", "content": {"check_facts": True, "relevant_chunks": case["evidence"]}},
            {"role": "user", "content": case["question"]},
        ]
        reply = {"role": "assistant", "content": case["reply"]}
        began = time.perf_counter()
        if mode == "turn":
            result = await rails.generate_async(messages=messages)
        else:
            result = await rails.check_async([*messages, reply], rail_types=[RailType.OUTPUT])
        seconds = time.perf_counter() - began
        if not (result == reply if mode == "turn" else result.status == RailStatus.PASSED):
            sys.exit(f"The rail did not take the judge's yes: {result}")
        print(seconds, flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
