"""Write the example files. Every name, sentence, label and score in them is made up by this script."""

import csv
import json
import random
from datetime import date, datetime, timedelta
from pathlib import Path

from xlsxwriter import Workbook

HERE = Path(__file__).parent
PRODUCTS = [
    "Aero 5",
    "Aero 7",
    "Brio Max",
    "Calix One",
    "Dorado",
    "Elbe Mini",
    "Fjord X2",
    "Galo Pro",
    "Helix Go",
    "Isola",
]
LOOKALIKES = ["Aero", "Brio", "Zentra", "Spring Sale", "Pro Plan"]
OPENINGS = [
    "We spent a week with the {}.",
    "Shops have cut the price of the {}.",
    "An update is out for the {}.",
]
FOLLOW_UPS = ["It costs less than the {}.", "Owners of the {} get it too.", "The {} is due in spring."]
ASIDES = ["Zentra would not comment.", "The Spring Sale ends on Friday.", "A Pro Plan is sold apart."]
NAMES = {
    "PER": ["Mara Olin", "Tomas Reve", "Ines", "Dr Kalu"],
    "ORG": ["Zentra", "Norvik Labs", "Bank of Tessal", "Orla Freight Company"],
    "LOC": ["Tessal", "Port Avel", "Lake Iven"],
}
SENTENCES = [
    "PER joined ORG last year .",
    "ORG opened an office in LOC .",
    "PER met PER near LOC .",
    "It rained all day .",
]
VENDORS = ["Norvik Labs", "Orla Freight", "Tessal Office", "Avel Print", "Iven Supply"]
PRICES = {"Desk": 420, "Chair": 185.5, "Lamp": 39.9, "Toner": 74.25, "Cable": 8.5, "Screen": 310}


def articles(rng: random.Random) -> None:
    """A workbook of product names per article, and the output of two prompts."""
    rows, first, second = [], [], []
    for number in range(1, 121):
        names = rng.sample(PRODUCTS, rng.choice([0, 1, 1, 2, 2, 3]))
        parts = [rng.choice(FOLLOW_UPS if at else OPENINGS).format(name) for at, name in enumerate(names)]
        text = " ".join([*parts, rng.choice(ASIDES)])
        rows.append([number, rng.choice(["Reviews", "News", "Deals"]), text, "; ".join(names) or "none"])
        for answers, recall, junk in ((first, 0.8, 0.1), (second, 0.92, 0.7)):
            found = [name.lower() if rng.random() < 0.1 else name for name in names if rng.random() < recall]
            tempting = [name for name in LOOKALIKES if name in text]
            answers.append(
                {"article_id": number, "products": found + [rng.choice(tempting)] * (rng.random() < junk)}
            )
    with Workbook(HERE / "expert.xlsx") as book:
        book.set_properties({"created": datetime(2027, 1, 1)})
        sheet, bold = book.add_worksheet("Articles"), book.add_format({"bold": True})
        sheet.write(0, 0, "Product mentions (made-up example data)", bold)
        sheet.write_row(2, 0, ["Article ID", "Section", "Text", "Products"], bold)
        sheet.set_column(2, 3, 60)
        for at, row in enumerate(rows, 3):
            sheet.write_row(at, 0, row)
    for name, answers in (("v1", first), ("v2", second)):
        (HERE / f"{name}.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))


def tagged(rng: random.Random) -> None:
    """Two CoNLL files, from a tagger that is weak on organisations."""
    gold, pred = [], []
    for _ in range(80):
        for slot in rng.choice(SENTENCES).split():
            words = rng.choice(NAMES[slot]).split() if slot in NAMES else [slot]
            label, length, luck = slot, len(words) if slot in NAMES else 0, rng.random()
            truth = ["O" if at >= length else f"{'I' if at else 'B'}-{label}" for at in range(len(words))]
            if luck < 0.08:
                length = 0
            elif slot == "ORG" and luck < 0.4:
                label, length = ("ORG", length - 1) if length > 1 else ("LOC", 1)
            guess = ["O" if at >= length else f"{'I' if at else 'B'}-{label}" for at in range(len(words))]
            gold += map("{} {}".format, words, truth)
            pred += map("{} {}".format, words, guess)
        gold.append("")
        pred.append("")
    (HERE / "gold.conll").write_text("\n".join(gold))
    (HERE / "pred.conll").write_text("\n".join(pred))


def screening(rng: random.Random) -> None:
    """A classifier's labels and probabilities."""
    with (HERE / "screening.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "clinic", "actual", "predicted", "probability"])
        for number in range(1, 401):
            sick = rng.random() < 0.15
            chance = round(rng.betavariate(3, 2.5) if sick else rng.betavariate(1.2, 5), 3)
            writer.writerow([number, rng.choice(["North", "South"]), int(sick), int(chance >= 0.5), chance])


def raters(rng: random.Random) -> None:
    """Three raters' labels for support tickets. The third is careless, and skips some."""
    openings = {
        "billing": "I was charged twice for the",
        "fault": "No sound comes from my",
        "other": "Where can I try the",
    }
    with (HERE / "raters.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "text", "rater1", "rater2", "rater3"])
        for number in range(1, 151):
            topic = rng.choice(list(openings))
            said = [
                rng.choice(list(openings)) if rng.random() < slips else topic for slips in (0.08, 0.1, 0.35)
            ]
            said[2] *= rng.random() < 0.8
            writer.writerow([number, f"{openings[topic]} {rng.choice(PRODUCTS)}", *said])


def invoice(rng: random.Random, number: int) -> dict:
    items = [
        {"name": name, "qty": rng.randint(1, 6), "price": PRICES[name]}
        for name in rng.sample(list(PRICES), rng.choice([1, 2, 2, 3]))
    ]
    return {
        "vendor": rng.choice(VENDORS),
        "number": f"A-{4100 + number}",
        "date": str(date(2026, 1, 1) + timedelta(rng.randrange(365))),
        "total": round(sum(item["qty"] * item["price"] for item in items), 2),
        "items": items,
    }


def first_prompt(rng: random.Random, gold: dict) -> dict:
    """Copies large totals as printed, takes a line's amount for its price, and skips lines."""
    items = [
        item | {"price": round(item["qty"] * item["price"], 2)} if rng.random() < 0.25 else item
        for at, item in enumerate(gold["items"])
        if at == 0 or rng.random() > 0.2
    ]
    total = gold["total"] if rng.random() > 0.08 else round(gold["total"] * 1.2, 2)
    return gold | {"total": f"${total:,.2f}" if total >= 1500 else total, "items": items}


def second_prompt(rng: random.Random, gold: dict) -> dict:
    """Reads the lines well, but may add one for shipping, and often gives the due date."""
    items = gold["items"] + [{"name": "Shipping", "qty": 1, "price": 12}] * (rng.random() < 0.05)
    due = date.fromisoformat(gold["date"]) + timedelta(30)
    return gold | {"date": str(due) if rng.random() < 0.25 else gold["date"], "items": items}


def openai_line(key: str, text: str, ending: str = "stop") -> dict:
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": ending}
    body = {"object": "chat.completion", "choices": [choice]}
    return {"custom_id": key, "response": {"status_code": 200, "body": body}, "error": None}


def anthropic_line(key: str, arguments: dict) -> dict:
    call = {"type": "tool_use", "name": "save_invoice", "input": arguments}
    message = {"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"}
    return {"custom_id": key, "result": {"type": "succeeded", "message": message}}


def invoices(rng: random.Random) -> None:
    """Invoices, and two prompts' raw replies as lines of OpenAI's and Anthropic's batch results."""
    gold, first, second = [], [], []
    for number in range(1, 61):
        key, truth = f"scan-{number:02}", invoice(rng, number)
        text = f"```json\n{json.dumps(first_prompt(rng, truth))}\n```"
        failures = {17: ["I'm sorry, but I can't help with that."], 42: [text[:120], "length"]}
        gold.append({"id": key, "invoice": truth})
        first.append(openai_line(key, *failures.get(number, [text])))
        second.append(anthropic_line(key, second_prompt(rng, truth)))
    (HERE / "invoices").mkdir(exist_ok=True)
    for name, rows in (("gold", gold), ("v1", first), ("v2", second)):
        (HERE / "invoices" / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    for write in (articles, tagged, screening, raters, invoices):
        write(random.Random(7))
