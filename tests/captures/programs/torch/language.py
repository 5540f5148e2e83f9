"""Programs that train or serve Hugging Face language models."""
import io
import json
import random
import string
from concurrent.futures import ThreadPoolExecutor

import accelerate
import numpy
import peft
import tokenizers
import torch
import transformers

from catalog import Fixed, Step, descend, half_precision, program


def made_up_texts(count: int, words: int) -> list[str]:
    vocabulary = ["".join(random.choices(string.ascii_lowercase, k=random.randint(2, 9))) for _ in range(5000)]
    return [" ".join(random.choices(vocabulary, k=words)) for _ in range(count)]


def encode_reviews(tokenizer: tokenizers.Tokenizer, reviews: list[str]) -> torch.Tensor:
    return torch.tensor([tokenizer.encode(review).ids[:256] for review in reviews])


@program("beforehand", steps=6, stacks=True, marked=False, cold=True)
def reviews(fixed: Fixed) -> Step:
    texts, tokenizer = made_up_texts(96, 600), tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(texts, tokenizers.trainers.WordPieceTrainer(vocab_size=4000, special_tokens=["?"], show_progress=False))
    model = transformers.RobertaForSequenceClassification(transformers.RobertaConfig(vocab_size=4000, num_hidden_layers=4)).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, 100, 10_000)
    encoded, stars, losses = encode_reviews(tokenizer, texts), torch.randint(2, (96,)), []

    def step(index: int) -> None:
        tokens = encoded if "beforehand" in fixed else encode_reviews(tokenizer, texts)
        with half_precision():
            loss = model(tokens.cuda(), labels=stars.cuda()).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return step


@program("grouped", steps=3, stacks=True)
def mixtral(fixed: Fixed) -> Step:
    config = transformers.MixtralConfig(vocab_size=8192, hidden_size=1024, intermediate_size=1024, num_hidden_layers=3,
                                        num_local_experts=48, num_attention_heads=8, use_cache=False)
    with torch.device("cuda"):
        model = transformers.AutoModel.from_config(config, experts_implementation="grouped_mm" if "grouped" in fixed else "eager")
        tokens = torch.randint(8192, (16, 1024))
    model.bfloat16().eval()

    def step(index: int) -> None:
        with torch.no_grad():
            model(tokens)
    return step


@program("resident", steps=3, shapes=True)
def offloaded_opt(fixed: Fixed) -> Step:
    config = transformers.OPTConfig(vocab_size=8192, hidden_size=2048, ffn_dim=8192, num_hidden_layers=6, num_attention_heads=16)
    with torch.device("cuda"):
        model = transformers.OPTModel(config).half().eval()
        tokens = torch.randint(8192, (32, 1024))
    if "resident" not in fixed:
        accelerate.cpu_offload(model.cpu(), torch.device("cuda", 0))

    def step(index: int) -> None:
        with torch.no_grad():
            model(tokens, use_cache=False)
    return step


@program("batch", steps=4)
def embedding_server(fixed: Fixed) -> Step:
    model = transformers.DistilBertModel(transformers.DistilBertConfig()).cuda().half().eval()
    handlers, requests = ThreadPoolExecutor(4), torch.randint(30000, (12, 48))

    def handle(tokens: torch.Tensor) -> object:
        with torch.inference_mode():
            return model(tokens.cuda()).last_hidden_state[:, 0].cpu().tolist()

    def step(index: int) -> None:
        list(handlers.map(handle, requests.split(12 if "batch" in fixed else 1)))
    return step


def write_json_lines(file: io.BytesIO, vectors: torch.Tensor) -> None:
    for vector in vectors.tolist():
        file.write(json.dumps({"embedding": vector}).encode() + b"\n")


@program("binary", "half", steps=4, stacks=True)
def search_index(fixed: Fixed) -> Step:
    with torch.device("cuda"):
        model = transformers.T5EncoderModel(transformers.T5Config(d_model=1024, d_ff=4096, num_layers=4, num_heads=16)).eval()
        passages = torch.randint(32000, (128, 256))
    model.to(torch.bfloat16 if "half" in fixed else torch.float32)

    def step(index: int) -> None:
        with torch.no_grad():
            vectors = model(passages).last_hidden_state.mean(1).float().cpu()
        if "binary" in fixed:
            numpy.save(io.BytesIO(), vectors.numpy())
        else:
            write_json_lines(io.BytesIO(), vectors)
    return step


@program("longest", steps=3, shapes=True)
def padded_questions(fixed: Fixed) -> Step:
    config = transformers.ElectraConfig(embedding_size=1024, hidden_size=1024, intermediate_size=4096, num_attention_heads=16,
                                        num_hidden_layers=4)
    with torch.device("cuda"):
        model = transformers.ElectraForSequenceClassification(config).bfloat16()
        real = torch.arange(128 if "longest" in fixed else 512) < torch.randint(20, 129, (256, 1))
        tokens, labels = torch.randint(1, 30000, real.shape) * real, torch.randint(2, (256,))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
    return lambda index: descend(optimizer, model(tokens, attention_mask=real, labels=labels).loss)


@program(steps=3)
def healthy_lora(fixed: Fixed) -> Step:
    config = transformers.Qwen2Config(vocab_size=8192, hidden_size=4096, intermediate_size=11008, num_hidden_layers=3, use_cache=False)
    with torch.device("cuda"):
        base = transformers.Qwen2ForCausalLM(config).bfloat16()
        tokens = torch.randint(8192, (2, 8, 2048))
    model = peft.get_peft_model(base, peft.LoraConfig(r=16, target_modules=["q_proj", "v_proj"]), autocast_adapter_dtype=False)
    adapters = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(adapters, lr=1e-4)

    def step(index: int) -> None:
        for part in tokens:
            (model(part, labels=part).loss / len(tokens)).backward()
        torch.nn.utils.clip_grad_norm_(adapters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
    return step
