openapi: 3.1.0
info:
  title: Footnote API
  version: "1"
  description: |-
    Send a token from `http.tokens` as `Authorization: Bearer TOKEN`. It gives you a role, and your conversations and answers are yours alone, unless you share one.
    Except for a file, bodies are JSON objects of up to 64 KB, and an unknown field is an error. Replies may gain fields in later releases.
  license: {name: MIT, identifier: MIT}
servers:
  - url: .
security:
  - token: []
tags:
  - name: Questions
  - name: Feedback
  - name: Review
  - name: Schedules
  - name: Evaluation
  - name: Operations

paths:
  /query:
    post:
      operationId: query
      tags: [Questions]
      summary: Ask a question
      description: >-
        Every question gets an answer with the status 200; its `outcome` says how it ended.
        When that is `clarify`, send one of its `options`, or your own words, with the same `conversation`.
        With `Accept: application/x-ndjson`, each step comes as a line when it ends, and the last line is the answer or an error.
      requestBody: {$ref: "#/components/requestBodies/Question"}
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /ask:
    post:
      operationId: ask
      tags: [Questions]
      summary: The same as /query
      requestBody: {$ref: "#/components/requestBodies/Question"}
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /conversations:
    get:
      operationId: listConversations
      tags: [Questions]
      summary: List your conversations
      description: They last as long as their answers do.
      parameters:
        - {name: limit, in: query, schema: {type: integer}, description: "50 by default, and at most 1,000."}
        - {name: before, in: query, schema: {type: string, format: date-time}, description: "For the next page, the `at` of the last one."}
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/Conversations"}}}}
        default: {$ref: "#/components/responses/Error"}
  /answers:
    get:
      operationId: listAnswers
      tags: [Questions]
      summary: List the answers of one of your conversations
      parameters:
        - {name: conversation, in: query, required: true, schema: {type: string}, example: NAME}
        - {name: limit, in: query, schema: {type: integer}, description: "50 by default, and at most 1,000."}
        - {name: before, in: query, schema: {type: string, format: date-time}, description: "For the next page, the `at` of the last one."}
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/Turns"}}}}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}:
    get:
      operationId: getAnswer
      tags: [Questions]
      summary: Read one of your answers again, or one that was shared
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/share:
    post:
      operationId: share
      tags: [Questions]
      summary: Let others read it
      description: >-
        Anyone with a token may then read it, if they could run all of its queries, get the same rows and open its documents.
        The status 409 is for an answer that rests on an attached file, or on nothing.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {description: It is shared., content: {application/json: {schema: {$ref: "#/components/schemas/Sharing"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unshare
      tags: [Questions]
      summary: Stop sharing it
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {description: It is yours alone., content: {application/json: {schema: {$ref: "#/components/schemas/Sharing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/passages/{n}:
    get:
      operationId: getPassage
      tags: [Questions]
      summary: Read a cited passage in its page
      description: The page is read as it is today, under your rights. The status 409 says why it is no longer there.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}, description: The answer.}
        - {name: n, in: path, required: true, schema: {type: integer}, description: The number of the citation's footnote.}
      responses:
        "200": {description: "The page, or the sections around the passage.", content: {application/json: {schema: {$ref: "#/components/schemas/Passage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/think:
    post:
      operationId: thinkHarder
      tags: [Questions]
      summary: Have the model answer it afresh
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/csv/{n}:
    get:
      operationId: exportResult
      tags: [Questions]
      summary: Export a result
      description: The query runs again, up to `limits.csv_rows` rows and 8 MB. The file is named after the question and the day, and `Footnote-Note` says what it holds.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}, description: The answer.}
        - {name: n, in: path, required: true, schema: {type: integer}, description: The number of the query's footnote.}
      responses:
        "200": {description: "UTF-8, with formulas made inert.", content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /files:
    post:
      operationId: attachFile
      tags: [Questions]
      summary: Attach a file to a conversation
      description: A table or a document, which later questions in that conversation can use. 422 says why a file cannot be used.
      parameters:
        - {name: name, in: query, required: true, description: Its extension says what it holds., schema: {type: string}, example: targets.csv}
        - {name: conversation, in: query, description: A new one is started if this is left out., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string}
            example: "region,target\nNorth,900\n"
      responses:
        "200":
          description: What was read.
          content:
            application/json:
              schema:
                type: object
                required: [conversation, text, warnings]
                properties:
                  conversation: {type: string}
                  text: {type: string}
                  warnings: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /sources:
    get:
      operationId: listSources
      tags: [Questions]
      summary: List what you may ask about
      responses:
        "200":
          description: The sources that are open to your role.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sources"}}}
        default: {$ref: "#/components/responses/Error"}
  /me:
    get:
      operationId: getCaller
      tags: [Questions]
      summary: Say who the token makes you
      responses:
        "200": {description: You., content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}}
        default: {$ref: "#/components/responses/Error"}
  /mcp:
    post:
      operationId: mcp
      tags: [Questions]
      summary: Use the bot and its tools from another agent
      description: The Model Context Protocol's streamable HTTP transport, with no sessions.
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {description: A JSON-RPC reply., content: {application/json: {schema: {type: object}}}}
        "202": {description: A notification was accepted.}
        default: {$ref: "#/components/responses/Error"}

  /feedback:
    post:
      operationId: rate
      tags: [Feedback]
      summary: Rate an answer
      description: You have one rating for each answer, and a new one replaces it. Only an admin may rate another's private answer.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Feedback"}
            example: {answer_id: ANSWER_ID, rating: down, comment: It counts refunded orders.}
      responses:
        "200": {description: What was recorded., content: {application/json: {schema: {$ref: "#/components/schemas/Feedback"}}}}
        default: {$ref: "#/components/responses/Error"}
  /feedback/{id}:
    delete:
      operationId: unrate
      tags: [Feedback]
      summary: Take your rating back
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {description: You have no rating of it., content: {application/json: {schema: {$ref: "#/components/schemas/AnswerID"}}}}
        default: {$ref: "#/components/responses/Error"}
  /feedback/summary:
    get:
      operationId: summarize
      tags: [Feedback]
      summary: Count answers and ratings
      parameters: [{name: days, in: query, schema: {type: integer}, description: "How far back to look. By default, all that is stored."}]
      responses:
        "200": {description: For all platforms together., content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}}
        default: {$ref: "#/components/responses/Error"}
  /feedback/answers:
    get:
      operationId: listRated
      tags: [Feedback]
      summary: List rated answers (admins)
      parameters:
        - {name: rating, in: query, schema: {enum: [up, down]}, description: Only those that someone rated so.}
        - {name: days, in: query, schema: {type: integer}, description: How far back to look.}
        - {name: limit, in: query, schema: {type: integer}, description: "50 by default, and at most 500."}
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/RatedAnswers"}}}}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/correct:
    post:
      operationId: correct
      tags: [Feedback]
      summary: Answer it with your own SQL
      description: This rates the answer down. The statement passes the guard under your role, and the new answer may be approved.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer that was wrong.}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [sql], properties: {sql: {type: string, maxLength: 3995, description: One statement.}}}
            example: {sql: SELECT COUNT(*) FROM orders}
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
  /verified:
    get:
      operationId: listVerified
      tags: [Feedback]
      summary: List verified queries
      description: An admin sees all of them, and others those that were asked in public and that they may run.
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/VerifiedQueries"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: approve
      tags: [Feedback]
      summary: Approve an answer's query
      description: "This needs a role with `verify: true`, and an answer that rests wholly on one query."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [answer_id]
              properties:
                answer_id: {type: string}
                replaces: {type: string, description: "The id of the verified query that this may replace, or empty for none; any other gives 409. Without this field, any is replaced."}
            example: {answer_id: ANSWER_ID, replaces: ""}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}
  /verified/{id}/approve:
    post:
      operationId: reapprove
      tags: [Feedback]
      summary: Approve it again
      description: This ends a suspension and clears flags.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The verified query.}]
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}
  /verified/{id}:
    delete:
      operationId: withdraw
      tags: [Feedback]
      summary: Withdraw it
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The verified query.}]
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}
  /verified/{id}/restore:
    post:
      operationId: restore
      tags: [Feedback]
      summary: Undo a withdrawal
      description: This brings back a query that you withdrew or replaced, unless another stands for its question.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The verified query.}]
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}
  /answers/{id}/approval:
    get:
      operationId: getApproval
      tags: [Feedback]
      summary: See what approving would do
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {description: As it stands now., content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalState"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unapprove
      tags: [Feedback]
      summary: Undo your approval
      description: The query stays if others approved it too.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      responses:
        "200": {description: It is done., content: {application/json: {schema: {$ref: "#/components/schemas/AnswerID"}}}}
        default: {$ref: "#/components/responses/Error"}

  /review/answers:
    get:
      operationId: reviewAnswers
      tags: [Review]
      summary: List rated answers or proposed definitions
      description: These routes are for admins and roles with `verify`. Only admins get other people's private answers.
      parameters:
        - {name: show, in: query, schema: {enum: [open, all, up, down, corrected, proposed]}, description: "`open`, the default, leaves out what needs no decision."}
        - {name: after, in: query, schema: {type: string}, description: The `next` of the page before.}
      responses:
        "200": {description: The latest rated first., content: {application/json: {schema: {$ref: "#/components/schemas/ReviewedAnswers"}}}}
        default: {$ref: "#/components/responses/Error"}
  /review/unanswered:
    get:
      operationId: reviewUnanswered
      tags: [Review]
      summary: List unanswered questions by their missing term
      parameters:
        - {name: order, in: query, schema: {enum: [times, latest]}, description: The most asked come first by default.}
        - {name: group, in: query, schema: {type: string}, description: Only the group with this id.}
        - {name: after, in: query, schema: {type: string}, description: The `next` of the page before.}
      responses:
        "200": {description: Those that still cannot be answered., content: {application/json: {schema: {$ref: "#/components/schemas/UnansweredGroups"}}}}
        default: {$ref: "#/components/responses/Error"}
  /review/approved:
    get:
      operationId: reviewApproved
      tags: [Review]
      summary: List verified queries and definitions
      parameters: [{name: after, in: query, schema: {type: string}, description: The `next` of the page before.}]
      responses:
        "200": {description: "The flagged and suspended first, then the newest.", content: {application/json: {schema: {$ref: "#/components/schemas/ApprovedPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /review/answers/{id}/sql:
    post:
      operationId: writeSQL
      tags: [Review]
      summary: Answer someone's question with your SQL
      description: This rates their answer down. The new answer may be approved.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: Their answer.}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [sql], properties: {sql: {type: string, description: One statement.}}}
            example: {sql: SELECT COUNT(*) FROM orders}
      responses:
        "200": {description: The new answer., content: {application/json: {schema: {$ref: "#/components/schemas/Shown"}}}}
        default: {$ref: "#/components/responses/Error"}
  /review/definitions:
    post:
      operationId: define
      tags: [Review]
      summary: Propose a definition
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Definition"}
            example: {kind: term, database: store, name: active, meaning: ordered in the last 30 days}
      responses:
        "200": {description: The answer to approve., content: {application/json: {schema: {$ref: "#/components/schemas/AnswerID"}}}}
        default: {$ref: "#/components/responses/Error"}
  /review/dismissals:
    post:
      operationId: dismiss
      tags: [Review]
      summary: Take something off its list
      description: It returns when it is rated, corrected or asked again.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {answer_id: {type: string}, group: {type: string, description: "Of unanswered questions, in place of `answer_id`."}}}
            example: {answer_id: ANSWER_ID}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}
  /review/dismissals/{id}:
    delete:
      operationId: undismiss
      tags: [Review]
      summary: Undo your dismissal
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: What dismissing returned.}]
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Error"}

  /answers/{id}/schedule:
    post:
      operationId: schedule
      tags: [Schedules]
      summary: Schedule an answer, or set an alert on it
      description: Each run is logged as an answer, and `last_answer` names the latest. The status 409 says why an answer cannot be scheduled.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The answer.}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [when], properties: {when: {type: string, description: "In plain words, as `every weekday` or `when it drops more than 10%`."}}}
            example: {when: every Monday at 9}
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
        default: {$ref: "#/components/responses/Error"}
  /schedules:
    get:
      operationId: listSchedules
      tags: [Schedules]
      summary: List schedules and alerts
      description: An admin sees all of them, and others their own.
      responses:
        "200":
          description: Oldest first.
          content: {application/json: {schema: {type: object, required: [schedules], properties: {schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /schedules/{id}/resume:
    post:
      operationId: resumeSchedule
      tags: [Schedules]
      summary: Resume one that is paused
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The schedule.}]
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
        default: {$ref: "#/components/responses/Error"}
  /schedules/{id}:
    delete:
      operationId: stopSchedule
      tags: [Schedules]
      summary: Stop it for good
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: The schedule.}]
      responses:
        "200": {description: It is stopped., content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}

  /compare:
    post:
      operationId: compare
      tags: [Evaluation]
      summary: Ask this bot and a standard agent (admins)
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [question], properties: {question: {type: string}}}
            example: {question: "Which genre grew fastest last year?"}
      responses:
        "200":
          description: A line for each contestant, as it finishes.
          content: {application/x-ndjson: {schema: {anyOf: [{$ref: "#/components/schemas/Shown"}, {$ref: "#/components/schemas/Error"}]}}}
        default: {$ref: "#/components/responses/Error"}
  /bench/plan:
    get:
      operationId: planBench
      tags: [Evaluation]
      summary: Say what a run is likely to cost (admins)
      parameters:
        - {name: cases, in: query, schema: {type: integer}, description: 5 by default.}
        - {name: compare, in: query, schema: {type: boolean}}
        - {name: judge, in: query, schema: {type: boolean}}
      responses:
        "200": {description: The plan., content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        default: {$ref: "#/components/responses/Error"}
  /bench:
    post:
      operationId: bench
      tags: [Evaluation]
      summary: Run cases with known answers (admins)
      description: The cases are drawn from `http.bench_cases`, or from the demo's suite. One run goes on at a time, and hanging up ends it.
      requestBody:
        required: true
        content:
          application/json:
            example: {cases: 20, compare: true}
            schema:
              type: object
              required: [cases]
              properties:
                cases: {type: integer, minimum: 1, maximum: 500, description: How many to draw.}
                compare: {type: boolean, description: Run a standard agent too.}
                judge: {type: boolean, description: Have a second model score the answers.}
      responses:
        "200":
          description: A line for each result, and then the report.
          content: {application/x-ndjson: {schema: {anyOf: [{$ref: "#/components/schemas/BenchLine"}, {$ref: "#/components/schemas/Error"}]}}}
        default: {$ref: "#/components/responses/Error"}
  /calibrate:
    post:
      operationId: calibrate
      tags: [Evaluation]
      summary: Compare the judge with people's thumbs (admins)
      requestBody:
        required: true
        content:
          application/json:
            example: {answers: 50}
            schema:
              type: object
              required: [answers]
              properties:
                answers: {type: integer, minimum: 1, maximum: 500, description: How many of the newest rated answers to judge.}
      responses:
        "200":
          description: One line.
          content: {application/x-ndjson: {schema: {anyOf: [{$ref: "#/components/schemas/Calibration"}, {$ref: "#/components/schemas/Error"}]}}}
        default: {$ref: "#/components/responses/Error"}

  /health:
    get:
      operationId: health
      tags: [Operations]
      summary: Check every dependency
      description: Findings are cached, so polling is cheap. Without a token the reply holds only `status`, and a token sees only the databases that it may use.
      security: [{}, {token: []}]
      responses:
        "200": {description: All is well., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: Something is down., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Error"}
  /livez:
    get:
      operationId: live
      tags: [Operations]
      summary: Check only that the process answers
      security: []
      responses:
        "200": {description: It does., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /metrics:
    get:
      operationId: metrics
      tags: [Operations]
      summary: Read Prometheus metrics
      responses:
        "200": {description: For this process., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: openAPI
      tags: [Operations]
      summary: Read this description
      security: []
      responses:
        "200": {description: OpenAPI 3.1., content: {application/json: {schema: {type: object}}}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  requestBodies:
    Question:
      required: true
      content:
        application/json:
          example: {question: "What is the total revenue by genre?"}
          schema:
            type: object
            required: [question]
            properties:
              question: {type: string, maxLength: 4000, description: "Up to 4,000 characters. `help`, `sources` and `reset` work as in chat."}
              conversation: {type: string, description: "That of an earlier answer, or any one line of up to 200 bytes. Without it, a new one starts."}
              database: {type: string, description: Look only in this database.}
              debug: {type: boolean, description: Add the trace.}
              max_rows: {type: integer, minimum: 1, description: "Lowers the cap of `limits.rows`, and never raises it."}
              maxRows: {type: integer, minimum: 1, description: The same.}

  responses:
    Schedule: {description: The schedule., content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}}
    Answer:
      description: The answer.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Answer"}}
        application/x-ndjson:
          schema: {anyOf: [{$ref: "#/components/schemas/Progress"}, {$ref: "#/components/schemas/Shown"}, {$ref: "#/components/schemas/Error"}]}
    Changed:
      description: It is done.
      content: {application/json: {schema: {$ref: "#/components/schemas/QueryID"}}}
    Error:
      description: >-
        400 the request is wrong; 401 no known token; 403 not for your role; 404 no such thing, or not yours; 405 wrong method;
        408 or 413 the body is too slow or too large; 409 it cannot be done just now; 422 the file cannot be used; 429 too many, with `Retry-After`;
        500 a fault of the bot; 503 it is busy, or something that it needs is down.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Answer:
      type: object
      description: All of its strings are plain text.
      required: [id, outcome, route, question, text, why, options, warnings, conversation, elapsed_ms, queries, citations, usage]
      properties:
        id: {type: string, description: "What ratings and traces refer to. Empty in a reply that only talks, such as that to `help`."}
        outcome: {enum: [answered, clarify, no_data, refused, needs_model, failed]}
        route: {enum: [sql, docs, both, none]}
        question: {type: string, description: "The whole question, which differs from what was asked when that was a follow-up."}
        text: {type: string, description: "Holds a marker such as `[1]` for each query and citation."}
        why: {type: string, description: The reason for the route.}
        options: {type: array, items: {type: string}, description: The possible replies to a question back.}
        topic: {type: string, description: The words in doubt.}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}, description: Your earlier choices that shaped the answer.}
        proposal: {$ref: "#/components/schemas/Definition"}
        definitions: {type: array, items: {$ref: "#/components/schemas/Definition"}, description: The approved ones that shaped the answer.}
        change: {$ref: "#/components/schemas/Change"}
        suggestions: {type: array, items: {type: string}, description: "Questions that can be answered, when this one cannot."}
        warnings: {type: array, items: {type: string}, description: Why the answer may mislead.}
        notice: {type: string, description: "Applies to every answer, such as that the data is the demo's."}
        conversation: {type: string, description: Send it back to follow up.}
        elapsed_ms: {type: integer}
        queries: {type: array, items: {$ref: "#/components/schemas/Query"}}
        citations: {type: array, items: {$ref: "#/components/schemas/Citation"}}
        consulted:
          type: array
          description: Documents that the words may repeat without citing them.
          items: {type: object, properties: {source: {type: string}, document: {type: string}}}
        row_rules: {type: string, description: Present when your role has row rules. Its value is opaque.}
        usage: {$ref: "#/components/schemas/Usage"}
        trace: {type: array, items: {$ref: "#/components/schemas/Step"}, description: With `debug` only.}
    Query:
      type: object
      required: [n, database, source, sql, columns, rows, row_count, truncated, attempts, elapsed_ms]
      properties:
        n: {type: integer, description: The number of its footnote.}
        database: {type: string}
        source: {enum: [verified, direct, model, correction], description: Who wrote it.}
        sql: {type: string}
        counted: {type: string, description: "Its tables, filters and dates, in one line."}
        columns: {type: array, items: {type: string}}
        formats: {type: array, items: {type: string}, description: "For each column: `number`, `plain`, `percent`, `ratio`, `money` or `money:USD`."}
        rows: {type: array, items: {type: array, items: {}}, description: "Numbers are exact, dates ISO 8601 and blobs base64."}
        row_count: {type: integer}
        combined: {type: boolean, description: "It reads the results of the answer's other queries, and no database."}
        alias: {type: string, description: What a combined query calls this result.}
        attachment: {type: string, description: Present when `database` is a file of the conversation. Its value is opaque.}
        row_rules: {type: string, description: Present when row rules filtered its tables. Its value is opaque.}
        truncated: {type: boolean, description: There were more rows than the cap.}
        attempts: {type: integer}
        elapsed_ms: {type: integer}
        approval: {$ref: "#/components/schemas/Approval"}
        view:
          type: object
          description: How the result was asked to be shown. It never changes `rows`.
          properties:
            chart: {enum: [line, bar, table]}
            plot: {type: array, items: {type: string}, description: The columns that were asked about.}
            shares: {type: boolean, description: Add each row's percentage of the total.}
            language: {type: string, description: The BCP 47 tag by which numbers are written.}
            waterfall:
              type: object
              description: The chart of a `change`. Its first and last bars are the two figures, and the others the steps between them.
              properties:
                title: {type: string}
                format: {type: string}
                bars: {type: array, items: {type: object, properties: {label: {type: string}, value: {type: number}}}}
    Change:
      type: object
      description: How a figure differs between two periods, and where. Present when the answer explains that.
      required: [metric, before, after, finding, drivers, before_days, after_days]
      properties:
        metric: {type: string}
        before: {type: number}
        after: {type: number}
        finding: {enum: [segments, mix, broad, noise, missing_data, outlier]}
        drivers: {type: array, items: {$ref: "#/components/schemas/Driver"}, description: Empty unless the finding is `segments` or `mix`.}
        before_days: {$ref: "#/components/schemas/Days"}
        after_days: {$ref: "#/components/schemas/Days"}
    Driver:
      type: object
      description: A segment that moved unlike the rest, with its figure in both periods.
      required: [segment, before, after]
      properties:
        segment: {type: object, additionalProperties: {type: string}, description: "One or two values, by `table.column`. NULL is `(none)`."}
        before: {type: number}
        after: {type: number}
    Days:
      type: object
      required: [first, last]
      properties:
        first: {type: string, format: date}
        last: {type: string, format: date}
    Definition:
      type: object
      description: A term, metric or standing filter that someone taught. A proposal holds for others once its answer is approved.
      required: [kind, database, meaning]
      properties:
        kind: {enum: [term, metric, filter]}
        database: {type: string}
        name: {type: string}
        meaning: {type: string}
        table: {type: string}
        sql: {type: string, description: A metric's aggregate.}
        condition: {type: string, description: What holds of the rows that are kept.}
        author: {type: string}
    Approval:
      type: object
      properties:
        id: {type: string, description: The verified query.}
        by: {type: string}
        name: {type: string}
        at: {type: string, format: date-time}
    Citation:
      type: object
      required: [n, source, document, quote]
      properties:
        n: {type: integer, description: The number of its footnote.}
        source: {type: string}
        document: {type: string}
        page: {type: integer, description: Counts from 1.}
        heading: {type: string}
        quote: {type: string, description: Stands in the document word for word.}
        url: {type: string}
    Choice:
      type: object
      properties:
        topic: {type: string}
        option: {type: string}
    Usage:
      type: object
      required: [model_calls, input_tokens, output_tokens]
      properties:
        model_calls: {type: integer}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cached_tokens: {type: integer, description: Part of the input.}
        reasoning_tokens: {type: integer, description: Part of the output.}
        cost_usd: {type: number, description: Where the model's price is known.}
    Step:
      type: object
      required: [name, start_ms, elapsed_ms]
      properties:
        name: {type: string}
        input: {type: string}
        output: {type: string}
        error: {type: string}
        code: {type: string, description: The database's or the model's code for the error.}
        prompt: {type: array, items: {$ref: "#/components/schemas/PromptMessage"}, description: For admins only.}
        start_ms: {type: number, description: From when the question was asked.}
        elapsed_ms: {type: number}
    PromptMessage:
      type: object
      properties:
        role: {enum: [system, user, assistant]}
        content: {type: string}
    Progress:
      type: object
      description: A line of a stream. Blank lines only keep the connection open.
      required: [step]
      properties:
        step:
          type: object
          description: "Its `name`, `elapsed_ms` and whether it `failed`. One named `status` has a `status`, which says what is about to be done."
          properties: {name: {type: string}, status: {type: string}, elapsed_ms: {type: number}, failed: {type: boolean}}
    Shown:
      type: object
      required: [answer, display]
      properties:
        answer: {$ref: "#/components/schemas/Answer"}
        display: {type: array, items: {$ref: "#/components/schemas/Display"}, description: One for each query.}
        contestant: {enum: [routed, standard], description: In a comparison.}
        approvable: {type: boolean}
        shareable: {type: boolean}
        asker: {type: string, description: "When it is read again, as are the next two."}
        at: {type: string, format: date-time}
        withdrawn: {type: boolean, description: Its verified query has since been withdrawn.}
    Conversations:
      type: object
      required: [conversations, more]
      properties:
        conversations: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
        more: {type: boolean, description: There are older ones.}
    Conversation:
      type: object
      required: [conversation, title, at]
      properties:
        conversation: {type: string, description: Its name.}
        title: {type: string, description: Its first question.}
        at: {type: string, format: date-time, description: The time of its last answer.}
    Turns:
      type: object
      required: [answers, more, files]
      properties:
        answers: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        more: {type: boolean, description: There are older ones.}
        files: {type: array, items: {type: string}, description: The attached files that are still kept.}
    Turn:
      type: object
      required: [answer_id, asked, at, outcome]
      properties:
        answer_id: {type: string}
        asked: {type: string}
        at: {type: string, format: date-time}
        outcome: {type: string}
        corrects: {type: string, description: The answer that this one's SQL replaces.}
        rating: {enum: [up, down], description: Your own.}
        verified: {type: string, description: "The verified query or definition that it was approved as or rests on, while that stands."}
        shared: {type: boolean}
    Sharing:
      type: object
      required: [answer_id, shared]
      properties:
        answer_id: {type: string}
        shared: {type: boolean}
    Passage:
      type: object
      required: [spans]
      properties:
        spans:
          type: array
          description: The text in order. None is `quoted` if the document no longer has the words.
          items: {type: object, required: [text], properties: {text: {type: string}, quoted: {type: boolean}}}
    Display:
      type: object
      description: A result as people read it.
      required: [cells, numeric]
      properties:
        columns: {type: array, items: {type: string}, description: "The heads of `cells`. They differ from the query's when it is pivoted, or has shares added."}
        cells: {type: array, items: {type: array, items: {type: string}}, description: "The first 1,000 rows."}
        numeric: {type: array, items: {type: boolean}}
        more: {type: boolean, description: "In a case's result: there are more rows than the 10 shown."}
        chart: {type: object, description: "Where one suits: its `kind` (`bars`, `lines` or `waterfall`), `title`, `labels` and `series`."}
    Sources:
      type: object
      required: [sources]
      properties:
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
    Source:
      type: object
      required: [name, kind, contents, examples]
      properties:
        name: {type: string}
        kind: {enum: [sql, docs]}
        description: {type: string}
        contents: {type: array, items: {type: string}, description: Its tables or documents.}
        examples: {type: array, items: {type: string}, description: Questions that it is known to answer.}
        down: {type: boolean}
    Caller:
      type: object
      required: [name, role, admin, verify, version]
      properties:
        name: {type: string}
        role: {type: string}
        admin: {type: boolean}
        verify: {type: boolean}
        version: {type: string, description: The bot's.}
        model: {type: boolean, description: The bot has a language model.}

    Feedback:
      type: object
      required: [answer_id, rating]
      properties:
        answer_id: {type: string}
        rating: {enum: [up, down]}
        comment: {type: string, maxLength: 4000}
    AnswerID:
      type: object
      required: [answer_id]
      properties:
        answer_id: {type: string}
    QueryID:
      type: object
      required: [id]
      properties:
        id: {type: string, description: The verified query.}
    Summary:
      type: object
      required: [answers, up, down, by_route, by_source, by_database, by_week, worst, no_data]
      properties:
        answers: {type: integer}
        up: {type: integer}
        down: {type: integer}
        by_route: {type: array, items: {$ref: "#/components/schemas/Group"}}
        by_source: {type: array, items: {$ref: "#/components/schemas/Group"}}
        by_database: {type: array, items: {$ref: "#/components/schemas/Group"}, description: Empty except for admins.}
        by_week: {type: array, items: {$ref: "#/components/schemas/Group"}, description: Named by their Mondays.}
        worst: {type: array, items: {$ref: "#/components/schemas/Complaint"}, description: Empty except for admins.}
        no_data: {type: array, items: {$ref: "#/components/schemas/Gap"}, description: Empty except for admins.}
    Group:
      type: object
      properties:
        name: {type: string}
        answers: {type: integer}
        up: {type: integer}
        down: {type: integer}
    Complaint:
      type: object
      properties:
        answer_id: {type: string}
        question: {type: string}
        up: {type: integer}
        down: {type: integer}
        comments: {type: array, items: {type: string}}
        private: {type: boolean}
    Gap:
      type: object
      description: A question that found no data.
      properties:
        question: {type: string}
        times: {type: integer}
        last: {type: string, format: date-time}
        private: {type: boolean}
    RatedAnswers:
      type: object
      required: [answers]
      properties:
        answers: {type: array, items: {$ref: "#/components/schemas/RatedAnswer"}}
    RatedAnswer:
      type: object
      properties:
        answer_id: {type: string}
        question: {type: string}
        text: {type: string, description: Empty if it rests on data that is closed to you.}
        sql: {type: array, items: {type: string}}
        asker: {type: string}
        at: {type: string, format: date-time}
        approvable: {type: boolean}
        ratings: {type: array, items: {$ref: "#/components/schemas/Vote"}}
    Vote:
      type: object
      properties:
        person: {type: string}
        via: {type: string, description: "The emoji, or `direct`."}
        rating: {enum: [up, down]}
        comment: {type: string}
        at: {type: string, format: date-time}
    Schedule:
      type: object
      required: [id, question, owner, when, time_zone, next_run]
      properties:
        id: {type: string}
        question: {type: string}
        owner: {type: string, description: "As in `slack:U012AB`."}
        channel: {type: string, description: Absent when only the owner reads it.}
        when: {type: string, description: "As in `every Monday at 09:00`."}
        time_zone: {type: string}
        condition: {type: string, description: "Present for an alert, as in `is above 100 a day`."}
        next_run: {type: [string, "null"], format: date-time, description: Null while it is paused.}
        paused: {type: string, description: Why it is paused.}
        holding: {type: boolean, description: "The alert has started, and not ended."}
        last_run: {type: string, format: date-time}
        last_answer: {type: string, description: The answer that it last gave. Its owner can read that.}
    VerifiedQueries:
      type: object
      required: [queries]
      properties:
        queries: {type: array, items: {$ref: "#/components/schemas/VerifiedQuery"}}
    VerifiedQuery:
      type: object
      required: [id, question, database, sql, by, at, uses, flags]
      properties:
        id: {type: string}
        question: {type: string}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
        database: {type: string}
        sql: {type: string}
        by: {type: string}
        name: {type: string}
        at: {type: string, format: date-time}
        written: {type: string, format: date-time, description: When its dates were right for the question.}
        private: {type: boolean, description: It is never shown to the model as an example.}
        tables: {type: object, description: "For each table, a digest of the columns that it reads."}
        definition: {$ref: "#/components/schemas/Definition"}
        uses: {type: integer}
        flags: {type: integer, description: Thumbs-downs since it was last approved.}
        suspended: {type: string, description: Why it is not in use just now.}
    ApprovalState:
      type: object
      required: [approved, rated_down]
      properties:
        approved: {type: boolean}
        rated_down: {type: integer, description: How many people rated the answer down.}
        replaces:
          type: object
          description: What approving would replace. It has only its `id` if it is not open to you.
          required: [id]
          properties:
            id: {type: string}
            approver: {type: string}
            sql: {type: string}
            definition: {$ref: "#/components/schemas/Definition"}

    ReviewedAnswers:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/ReviewedAnswer"}}
        next: {type: string, description: "Set when there may be more, even after a short or empty page."}
    ReviewedAnswer:
      type: object
      required: [answer_id, question, asker, at, private, approved, ratings]
      properties:
        answer_id: {type: string}
        question: {type: string}
        asker: {type: string}
        at: {type: string, format: date-time}
        private: {type: boolean}
        shown: {$ref: "#/components/schemas/Shown", description: Absent if it rests on data that is not open to you.}
        approved: {type: boolean}
        ratings: {type: array, items: {$ref: "#/components/schemas/Vote"}}
        corrections: {type: array, items: {$ref: "#/components/schemas/ReviewedAnswer"}, description: The newest five.}
        more_corrections: {type: boolean}
    UnansweredGroups:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/UnansweredGroup"}}
        next: {type: string, description: "Set when there may be more, even after a short or empty page."}
        ungrouped: {type: integer, description: Older questions that later requests will group.}
    UnansweredGroup:
      type: object
      required: [id, times, first, last, questions, others]
      properties:
        id: {type: string}
        term: {type: string, description: Absent if no one term is missing.}
        times: {type: integer}
        first: {type: string, format: date-time}
        last: {type: string, format: date-time}
        questions: {type: array, items: {$ref: "#/components/schemas/UnansweredQuestion"}, description: The five most asked.}
        others: {type: integer, description: How many more there are.}
    UnansweredQuestion:
      type: object
      required: [answer_id, question, cause, roles, times, first, last]
      properties:
        answer_id: {type: string}
        question: {type: string}
        reply: {type: string, description: What the asker was told.}
        cause: {enum: [missing, denied, needs_model]}
        roles: {type: array, items: {type: string}, description: "The asker's, and the channel's."}
        database: {type: string, description: The likeliest.}
        times: {type: integer}
        first: {type: string, format: date-time}
        last: {type: string, format: date-time}
    ApprovedPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/VerifiedQuery"}}
        next: {type: string, description: "Set when there may be more, even after a short or empty page."}

    Plan:
      type: object
      required: [model, cases, estimate]
      properties:
        model: {type: string, description: Empty if none is configured.}
        cases: {type: integer, description: "As many as were asked for, or all that there are."}
        estimate: {$ref: "#/components/schemas/Usage", description: "What such questions took in measured runs, with the judge at its own price."}
        most: {$ref: "#/components/schemas/Usage", description: "If every case took `agent.max_steps` calls, each with a full prompt and a reply of 2,000 tokens."}
        judge: {type: string, description: "The judge's model, if the run has one."}
        unpriced: {type: array, items: {enum: [model, judge]}, description: "Those whose price is not set, and so is in neither cost."}
        no_cases: {type: string, description: Why nothing can be run.}
        no_judge: {type: string, description: Why there is no judge.}
    BenchLine:
      type: object
      properties:
        result: {$ref: "#/components/schemas/CaseResult"}
        done: {type: integer}
        of: {type: integer}
        report: {type: object, description: "On the last line only: the `summary` of `bot eval --json`."}
    CaseResult:
      type: object
      required: [case, question, contestant, verdict, text, sql, gold_sql, elapsed_ms, usage]
      properties:
        case: {type: string}
        question: {type: string}
        contestant: {enum: [routed, standard]}
        verdict: {type: string, description: "`right`, `wrong`, `missed`, `review`, `broken` or `outage`."}
        note: {type: string, description: The grounds of the verdict.}
        text: {type: string}
        sql: {type: array, items: {type: string}}
        gold_sql: {type: array, items: {type: string}}
        tier: {type: string}
        expected: {type: string, description: "What a right answer does or says, if rows are not all of it."}
        gold_rows: {$ref: "#/components/schemas/Display", description: The first rows of the first gold query.}
        rows: {$ref: "#/components/schemas/Display", description: The first rows of the answer.}
        judge: {type: string, description: What the judge said.}
        judge_usage: {$ref: "#/components/schemas/Usage"}
        elapsed_ms: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
    Calibration:
      type: object
      required: [agreement, passed_up, failed_down, skipped, disagreements, usage]
      properties:
        agreement: {$ref: "#/components/schemas/Share"}
        kappa: {type: number, description: "Cohen's: 0 is chance, and 1 is full agreement."}
        passed_up: {$ref: "#/components/schemas/Share", description: Of the answers that people liked.}
        failed_down: {$ref: "#/components/schemas/Share", description: Of the others.}
        skipped: {type: integer}
        disagreements: {type: array, items: {type: object}, description: "Each with its `id`, `question`, `up`, `down` and the opinion of the `judge`."}
        usage: {$ref: "#/components/schemas/Usage"}
    Share:
      type: object
      properties:
        met: {type: integer}
        of: {type: integer}
        percent: {type: number}
        low: {type: number, description: "The 95% interval, in percent."}
        high: {type: number}

    Health:
      type: object
      required: [status]
      properties:
        status: {enum: [ok, down]}
        down: {type: array, items: {type: string}, description: The names of the checks that failed.}
        checks: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      required: [name, ok, checked_at, elapsed_ms]
      properties:
        name: {type: string, description: "`model`, `embedding`, `router`, `database:NAME`, `index`, `redis` or `state`, `store`, `slack` or `discord`."}
        ok: {type: boolean}
        error: {type: string, description: "What is wrong and how to fix it, for admins only."}
        checked_at: {type: string, format: date-time}
        elapsed_ms: {type: integer}
    Error:
      type: object
      required: [status, error]
      properties:
        status: {type: integer, description: "The HTTP status, which a stream has sent already."}
        error: {type: string, description: A sentence that may be shown to the caller.}
        retry_after: {type: integer, description: In seconds.}
