const apiBrowser = document.getElementById("api-browser");

SwaggerUIBundle({
  domNode: apiBrowser,
  url: apiBrowser.dataset.schema,
  deepLinking: true,
  validatorUrl: null,
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = apiBrowser.dataset.csrf;
    return request;
  },
});
