def working_requests(world):
    return {"list_starters": {}, "get_starter": {"path_parameters": {"starter": "okta"}}}
