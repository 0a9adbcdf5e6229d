format: 1
line: entra-id
cases:
  - name: Guests, devices and service principals are accounts, and contacts are not
    nights:
      - inputs:
          users:
            rows: [{id: u1, userPrincipalName: ada@example.org, accountEnabled: false, userType: Guest}]
          group_list:
            rows: [{id: g1, displayName: Payroll}]
          member_list:
            rows:
              - {id: u1, entra-groups_id: g1, "@odata.type": "#microsoft.graph.user"}
              - {id: d1, entra-groups_id: g1, "@odata.type": "#microsoft.graph.device", displayName: Laptop}
              - {id: c1, entra-groups_id: g1, "@odata.type": "#microsoft.graph.orgContact"}
          service_groups:
            rows: [{id: g1, entra-services_id: s1, "@odata.type": "#microsoft.graph.group"}]
          service_list:
            rows: [{id: s1, displayName: Backup, accountEnabled: true}]
        expect:
          changes:
            accounts:
              new: [{id: u1, kind: guest, disabled: true}, {id: d1, kind: computer}, {id: s1, kind: service}]
            members:
              new: [{member: u1, group: g1}, {member: d1, group: g1}, {member: s1, group: g1}]
