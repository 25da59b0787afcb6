"""Usage: for_litert_lm.py MODEL. A program for LiteRT-LM, which prints what it gets."""

import sys

import litert_lm
from litert_lm import Backend, Contents, Message, SamplerConfig

litert_lm.set_min_log_severity(litert_lm.LogSeverity.SILENT)
model, cpu = sys.argv[1], Backend.CPU(thread_count=1)

with litert_lm.Engine(model, backend=cpu, cache_dir=":nocache") as engine:
    print(engine.tokenize("a<|open|>"), engine.detokenize([97, 257]))
    print(engine.bos_token_id, engine.eos_token_ids)

    with engine.create_conversation() as conversation:
        print(conversation.render_message_to_string("Four"))
        reply = conversation.send_message("Four")
        print(reply, reply.role.name, reply["content"], conversation.token_count)
        print(conversation.render_message_to_string("More"))
        try:
            conversation.send_message("x" * 99)
        except RuntimeError:
            print("too long")

    for message in (
        Message.user("Four"),
        Contents.of("Four"),
        {"role": "user", "content": [{"type": "text", "text": "Four"}]},
    ):
        sampler = SamplerConfig(top_k=5, temperature=0.5, seed=1)
        with engine.create_conversation(
            sampler_config=sampler, max_output_tokens=3
        ) as conversation:
            print(
                [chunk["content"][0]["text"] for chunk in conversation.send_message_async(message)]
            )

    for first in ({"system_message": "Be"}, {"messages": [Message.system("Be")]}):
        with engine.create_conversation(**first) as conversation:
            print(conversation.render_message_to_string("Four"))

    with engine.create_session(max_output_tokens=4) as session:
        session.run_prefill(["Nine", " more"])
        print(session.run_decode().texts)

measured = litert_lm.Benchmark(model, cpu, 20, 10, cache_dir=":nocache").run()
print(measured.last_prefill_token_count, measured.last_decode_token_count)
print(measured.last_prefill_tokens_per_second > 0, measured.last_decode_tokens_per_second > 0)
