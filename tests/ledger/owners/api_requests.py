from tests.security.world import MARK, key


def working_requests(world):
    def sent(body):
        return {"body": body, "media_type": "application/json"}

    silo, rules = {"query": {"silo": MARK}}, sent({"rules": [{"compare": "number", "account": "id", "identity": "id"}]})
    named = {"silo": MARK, "id": key(11)}
    return {
        "get_matching_rules": silo,
        "save_matching_rules": silo | rules,
        "try_matching_rules": silo | rules,
        "decide_on_owners": sent({"kind": "personal", "accounts": [named], "owner": named}),
    }
