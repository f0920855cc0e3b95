openapi: 3.1.0
info:
  title: boundpermit's decision point
  version: "1"
  description: >-
    What `permit decider serve` answers. A body is one JSON object of at most 1 MiB, 64 deep.
    It must arrive within the service's `--body-timeout`, which is 10 s by default.
    A member that is unknown is ignored, and one that is null counts as absent.
  license: {name: Apache-2.0, identifier: Apache-2.0}
paths:
  /v1/decide:
    post:
      operationId: decide
      summary: Asks whether an action may happen. Act only on `permitted`.
      security: [{decideKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [action_type]
              properties:
                action_type: {type: string}
                params: {type: object}
                rationale: {type: string}
                source: {enum: [llm, ui, rule, scheduler, system, undo], default: llm}
                request_id: {type: string, format: uuid, description: "A repeat spends nothing and is never `permitted`. Until the report it is `pending`, and with no report in an hour `unknown`."}
                approval_ref: {type: integer, description: "Resumes an approval of the same action. A pending one is `proposed` again with the same `approval_id`, and a denied one is `approval_denied`."}
                presented_audience: {type: string}
                presenter_id: {type: string, description: "The permit's subject. Only a gateway's key may choose it."}
                presenter_key_thumbprint: {type: string, description: The RFC 7638 thumbprint of the key that the permit is bound to.}
                keyed_id: {type: boolean, description: "The first 80 bits of `request_id` stand for an idempotency key, under which this caller gets one decision in 24 hours."}
                tool_digest:
                  type: string
                  pattern: "^sha-256=:[A-Za-z0-9+/]{43}=:$"
                  description: The SHA-256 of the tool's definition as canonical JSON. A policy that pins its tool denies a request with none, or another one.
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/report:
    post:
      operationId: report
      summary: Says what came of a permitted action, once and within an hour.
      description: >-
        While the outcome is in doubt, a later report is taken too if its confirmation shows that the action
        happened or had no effect. Once a permit was handed out, only such a confirmation or an admin releases money.
      security: [{decideKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [intent_audit_id, outcome]
              properties:
                intent_audit_id: {type: integer}
                request_id: {type: string, format: uuid, description: "If given, the report gets 404 unless the intent was permitted under this request id."}
                outcome: {enum: [success, failure, timeout, not_attempted]}
                no_effect: {type: boolean, default: false}
                payload: {type: object}
                error: {type: string}
                confirmation: {type: string, description: The recipient's AADP-Confirmation field.}
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/health:
    get:
      operationId: health
      summary: Tries a write to the database, and reads the decider's state.
      responses:
        "200":
          description: A decision could be recorded now.
          content:
            application/json:
              schema:
                type: object
                required: [status, kill_switch, pending_intents]
                properties:
                  status: {const: ok}
                  kill_switch: {type: boolean}
                  pending_intents: {type: integer}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals:
    get:
      operationId: listApprovals
      summary: Lists the pending proposals, the newest first.
      security: [{approveKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{name: before, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: Up to 1,000, or 4 MiB.
          headers:
            Link: {description: "The next page, if there is one.", schema: {type: string}}
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}:
    get:
      operationId: getApproval
      summary: Shows an approval in any state, to its proposer, an approver, an admin or an auditor. Any other agent gets 404.
      security: [{decideKey: []}, {approveKey: []}, {adminKey: []}, {auditKey: []}]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - name: wait
          in: query
          description: Answers as soon as the state is no longer `pending`, or after so many seconds. More than 60 counts as 60.
          schema: {type: integer, minimum: 0, default: 0}
      responses:
        "200":
          description: The approval as it is now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/grant:
    post:
      operationId: grant
      summary: Adds one grant. With enough grants, the proposer can decide again with `approval_ref`, once.
      description: A grant that would count toward nothing is 403, and a second one by the same approver is 409.
      security: [{approveKey: []}, {adminKey: []}]
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Answered"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/deny:
    post:
      operationId: deny
      summary: Ends a proposal, or takes back a grant that is not used yet.
      security: [{approveKey: []}, {adminKey: []}]
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Answered"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/approve:
    post:
      operationId: approve
      summary: Grants, and decides at once. If more grants are needed, the decision is `proposed`. The proposer reports.
      security: [{approveKey: []}, {adminKey: []}]
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/cancel:
    post:
      operationId: cancel
      summary: Withdraws the caller's own proposal, whether it is pending or granted.
      security: [{decideKey: []}]
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Answered"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies:
    get:
      operationId: listPolicies
      summary: Lists the policies under which this agent may ask. It records nothing.
      security: [{decideKey: []}]
      responses:
        "200":
          description: All of them, in the order of their action types.
          content:
            application/json:
              schema:
                type: object
                required: [caller, ledger, policy_version, policies]
                properties:
                  caller: {type: string, description: "The agent's name, as the ledger has it."}
                  ledger: {type: string, description: "An id that stays the same for one database and its backups, and differs between databases."}
                  policy_version: {type: string}
                  policies:
                    type: array
                    items:
                      type: object
                      required: [action_type, tier, dry_run, read_only, tool_definition, present_bound]
                      properties:
                        action_type: {type: string}
                        tier: {type: integer, minimum: 0, maximum: 3}
                        dry_run: {type: boolean, description: "Whether it is in dry run now, by `dry_run` or by `dry_run_until`."}
                        read_only: {type: boolean}
                        tool_definition: {type: [string, "null"], description: "The pinned definition, as canonical JSON."}
                        present_bound: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/budgets:
    get:
      operationId: listBudgets
      summary: Shows what is used and what is left. An agent gets the budgets of the limits that count for each caller, and only its own.
      description: The budget of one value, or of another caller, is listed only while something counts against it.
      security: [{decideKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{name: after, in: query, description: Take it from the `Link` of the page before., schema: {type: string}}]
      responses:
        "200":
          description: Up to 1,000. A page may be empty and still have a next one.
          headers:
            Link: {description: "The next page, if there is one.", schema: {type: string}}
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Budget"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/intents/{id}/release:
    post:
      operationId: release
      summary: Gives back the money of an action that had no effect. It is 409 while its permit could be used.
      security: [{adminKey: []}]
      parameters: [{$ref: "#/components/parameters/Id"}, {name: force, in: query, schema: {type: boolean}}]
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/killswitch:
    post:
      operationId: setKillSwitch
      summary: Sets the kill switch for every node. On, it revokes the status-checked permits that are out.
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [engaged], properties: {engaged: {type: boolean}}}
      responses:
        "200":
          description: It is set.
          content:
            application/json:
              schema:
                type: object
                required: [kill_switch, revoked]
                properties: {kill_switch: {type: boolean}, revoked: {type: integer}, policy_change_while_engaged: {type: "null"}}
        default: {$ref: "#/components/responses/Problem"}
  /.well-known/jwks.json:
    get:
      operationId: keys
      summary: The issuer's public keys.
      responses:
        "200":
          description: A JWK Set.
          content:
            application/json:
              schema: {type: object, required: [keys], properties: {keys: {type: array, items: {type: object}}}}
  /v1/anchor:
    get:
      operationId: latestAnchor
      summary: The ledger's latest anchor, for others to keep.
      responses:
        "200":
          description: A C2SP checkpoint, as a signed note.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/anchor/consistency:
    get:
      operationId: proveConsistency
      summary: The proof that the latest anchor covers the rows of an older one.
      security: [{decideKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{name: since, in: query, required: true, description: "The old anchor's size.", schema: {type: integer, minimum: 0}}]
      responses:
        "200":
          description: The body of a C2SP witness's `add-checkpoint`.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rows/{id}/proof:
    get:
      operationId: proveRow
      summary: One row, with its proof under the latest anchor. An agent gets only its own rows.
      security: [{decideKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: A C2SP tlog-proof, with the row as `extra`.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rows/{id}/evidence:
    get:
      operationId: evidence
      summary: The evidence of one decision. An agent gets only that of its own.
      security: [{decideKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Policies"}]
      responses:
        "200":
          description: A file of the format `boundpermit-evidence/1`.
          content:
            application/json:
              schema: {type: object, required: [format, decision, rows]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rows/{id}/page:
    get:
      operationId: receiptPage
      summary: That evidence as a page, checked against the decider's own keys.
      security: [{decideKey: []}, {adminKey: []}, {auditKey: []}]
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Policies"}]
      responses:
        "200":
          description: A static page, also if a check has failed.
          content:
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/status/{id}:
    get:
      operationId: statusList
      summary: A status list, signed as it is now.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: A compact JWS.
          content:
            application/statuslist+jwt:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    decideKey: {type: http, scheme: bearer, description: "The key of a principal with the role `decide`, or one of PERMIT_DECIDE_KEYS."}
    approveKey: {type: http, scheme: bearer, description: "The key of a principal with the role `approve`."}
    adminKey: {type: http, scheme: bearer, description: "The key of a principal with the role `admin`, or one of PERMIT_ADMIN_KEYS."}
    auditKey: {type: http, scheme: bearer, description: "The key of a principal with the role `audit`."}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer}}
    Policies: {name: policies, in: query, description: "`all` adds every rule of the version and its ratification, for an admin or an auditor.", schema: {enum: [own, all], default: own}}
  requestBodies:
    Answer:
      required: false
      content:
        application/json:
          schema:
            type: object
            properties:
              comment: {type: string, maxLength: 2000, description: Why. The proposer can read it.}
  responses:
    Decision:
      description: It is in the ledger.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Decision"}
    Answered:
      description: The answer is in the ledger.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {enum: [approved, pending, denied, cancelled], description: "After a grant, `pending` means that more are needed."}
              approval_id: {type: integer}
    Problem:
      description: >-
        400 a body that is cut short; 401 no key; 403 not a key of this role, or an approver who is not entitled; 404 no such route, or not this caller's intent or approval;
        405 another method; 408 the body did not arrive in time; 409 a request id used otherwise, or a proposal that cannot take this answer;
        413 too large, or more values than the service's memory can parse; 422 a body or a confirmation that is not valid; 429 the key is past its rate limit,
        has too many calls waiting or is using its share of the memory, and nothing was recorded; 431 more than 100 header fields;
        503 the database or the signer has failed, the service is stopping, or it is too busy.
      headers:
        Retry-After: {description: "With 429 and 503, the seconds to wait.", schema: {type: integer}}
      content:
        application/json:
          schema: {type: object, required: [detail], properties: {detail: {type: string}}}
        application/problem+json:
          schema:
            description: The answer to a request that reached no route, because it is not valid HTTP or the service is stopping.
            type: object
            required: [title, status, detail]
            properties: {title: {type: string}, status: {type: integer}, detail: {type: string}}
  schemas:
    Decision:
      type: object
      required: [decision, reason, effective_tier, request_id]
      properties:
        decision: {enum: [permitted, denied, proposed, dry_run, executed, failed, pending, unknown]}
        reason:
          enum: [malformed, default_deny, caller_not_allowed, tool_changed, kill_switch, observe, bounds, present_bound, approval_denied,
                 approval_required, tier_confirm, effect_floor, no_compensating_command, dry_run, cost_unknown, rate_exhausted, budget_exhausted, passed]
        detail: {type: [string, "null"]}
        effective_tier: {type: integer, minimum: 0, maximum: 3}
        request_id: {type: string, format: uuid}
        audit_id: {type: [integer, "null"], description: "The decision's row, in every answer but `permitted`."}
        approval_id: {type: [integer, "null"]}
        intent_audit_id: {type: [integer, "null"], description: "The decision's row, in the one answer that is `permitted`."}
        undo_until: {type: [string, "null"], format: date-time}
        budget: {oneOf: [{$ref: "#/components/schemas/Budget"}, {type: "null"}]}
        present_bound: {type: [string, "null"]}
        decision_ref:
          type: [object, "null"]
          properties:
            format: {const: onedoor-decision-ref/1}
            request_id: {type: string, format: uuid}
            decision_digest: {type: string}
            verdict: {enum: [permit, deny, propose]}
            issuer: {type: string}
        bound_permit: {type: [string, "null"], description: "With `permitted`; and with `pending`, unless it is revoked or the kill switch is on."}
        withheld: {const: true, description: "Only with `pending`: the action must not be started now, because the kill switch is on or its permit is revoked."}
    Budget:
      type: object
      required: [name, dimension, limit, remaining, window, consumed, window_resets_at]
      properties:
        name: {type: string, description: "The action type or the effect, a dot, and the name of the cap or the limit."}
        per: {type: object, additionalProperties: {type: string}, description: "The caller and the values that it counts for, by their entries in the limit's `per`."}
        dimension: {type: string, pattern: "^([A-Z]{3}|calls)$"}
        limit: {type: string}
        remaining: {type: string}
        window: {type: string, pattern: "^(day|month|[0-9]+[smhd])$"}
        consumed: {type: string}
        window_resets_at: {type: string, format: date-time, description: "When the day or the month ends, or when a rolling window has room again."}
    Approval:
      type: object
      properties:
        id: {type: integer}
        action_type: {type: string}
        params: {type: object}
        rationale: {type: string}
        state: {$ref: "#/components/schemas/ApprovalState"}
        expires_at: {type: string, format: date-time}
        reason: {enum: [approval_required, tier_confirm, effect_floor, no_compensating_command]}
        detail: {type: [string, "null"], description: Why it needs a person.}
        needs:
          type: array
          description: What the entries of the policy's `approval` ask for now. It is empty if any one grant is enough, and once the approval has ended.
          items:
            type: object
            properties:
              count: {type: integer}
              from: {type: [string, "null"], description: "The group, or null for any approver."}
              granted: {type: integer}
        proposed_by: {type: string}
        answers: {$ref: "#/components/schemas/Answers"}
        used_by: {$ref: "#/components/schemas/UsedBy"}
        earlier:
          type: [object, "null"]
          description: The used, expired or cancelled approval of the same action that the proposer resumed.
          properties:
            id: {type: integer}
            state: {$ref: "#/components/schemas/ApprovalState"}
            answers: {$ref: "#/components/schemas/Answers"}
            used_by: {$ref: "#/components/schemas/UsedBy"}
    ApprovalState: {enum: [pending, granted, denied, expired, cancelled, used]}
    Answers:
      type: array
      description: The grants and denials, the oldest first.
      items:
        type: object
        properties:
          answer: {enum: [granted, denied]}
          by: {type: string}
          by_kind: {enum: [principal, admin_key, named], description: "With `named`, the name was only typed, and nothing proves it."}
          at: {type: string, format: date-time}
          comment: {type: [string, "null"]}
          lapsed: {type: boolean, description: "True for a grant of an open approval that no longer counts, as when its approver has been removed."}
    UsedBy:
      type: [object, "null"]
      description: The decision that used the grant, as a repeat would get it now.
      properties:
        audit_id: {type: integer}
        request_id: {type: string, format: uuid}
        decision: {$ref: "#/components/schemas/Decision/properties/decision"}
        reason: {$ref: "#/components/schemas/Decision/properties/reason"}
